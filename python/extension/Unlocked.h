//===- Unlocked.h - A scope without the GIL ---------------------*- C++ -*-===//

#ifndef CWISE_PYTHON_UNLOCKED_H
#define CWISE_PYTHON_UNLOCKED_H

#include <Python.h>
#include <unistd.h>

namespace cwise::python {

/// While it exits, Python before 3.14 ends a thread that asks for the GIL by
/// unwinding it. That would abort in `nb::gil_scoped_release`, so here the
/// thread sleeps until the process is gone.
class Unlocked {
public:
  Unlocked() : state(PyEval_SaveThread()) {}
  Unlocked(const Unlocked &) = delete;
  Unlocked &operator=(const Unlocked &) = delete;
  ~Unlocked() {
    try {
      PyEval_RestoreThread(state);
    } catch (...) {
      for (;;)
        pause();
    }
  }

private:
  PyThreadState *state;
};

} // namespace cwise::python

#endif // CWISE_PYTHON_UNLOCKED_H
