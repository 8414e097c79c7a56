include(CheckIPOSupported)
check_ipo_supported(RESULT CWISE_HAS_IPO LANGUAGES CXX)

# A call on small arrays is mostly bookkeeping: small functions, and in the given
# sources loops over a few axes, whose vector forms cost more to enter than they save.
function(cwise_tune_for_short_calls target)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${CWISE_HAS_IPO})
  # The link then does the optimising, at a level of its own, and below 2 it vectorises nothing.
  target_link_options(${target} PRIVATE -O3)
  set_source_files_properties(${ARGN} PROPERTIES
    COMPILE_OPTIONS "-fno-tree-vectorize;-fno-unroll-loops;-fno-builtin-memset;-fno-builtin-memcpy;-fno-builtin-memmove")
endfunction()
