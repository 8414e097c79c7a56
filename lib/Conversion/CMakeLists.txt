cwise_library(CwiseConversion
  ArithEmitter.cpp
  Digamma.cpp
  ExpandToUpstream.cpp
  Gcd.cpp
  LowerToMaps.cpp
  Maps.cpp
  ShapeEmitter.cpp
  LINK CwiseIR CwiseLow)
