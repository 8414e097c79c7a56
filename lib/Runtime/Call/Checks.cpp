//===- Checks.cpp - Checks that fail, and their messages ------------------===//

#include "Checks.h"
#include "LaunchObserver.h"
#include "Runtime/Support/Failure.h"

using namespace cwrt;

std::string cwrt::fillFields(std::string message, const int64_t *fields) {
  for (size_t at = 0; (at = message.find("{}", at)) != std::string::npos;)
    message.replace(at, 2, std::to_string(*fields++));
  return message;
}

void cwrt::launchAndCheck(Queue &queue, Plan &plan) {
  if (plan.header.checks == 0)
    return launchObserver.launch(queue, plan);
  std::vector<int64_t> words(plan.header.checks * kCheckWords);
  QueueAllocation written = queue.copyIn(words);

  // An empty table gets the same memory, so that its element 0 can be loaded.
  std::vector<int64_t> uniforms(plan.uniforms,
                                plan.uniforms + plan.header.uniforms);
  std::replace(uniforms.begin(), uniforms.begin() + plan.header.pointers,
               int64_t(0), int64_t(reinterpret_cast<intptr_t>(written.get())));
  plan.uniforms = uniforms.data();
  launchObserver.launch(queue, plan);

  queue.download(words.data(), written.get(), words.size() * sizeof(int64_t));
  for (int64_t check = 0; check < plan.header.checks; ++check)
    if (const int64_t *record = &words[check * kCheckWords]; *record != 0) {
      std::string_view text = plan.kernel->checks[check];
      size_t end = text.find('\n');
      throw Failure(CwiseStatus(*record), text.substr(end + 1), ": ",
                    fillFields(std::string(text.substr(0, end)), record + 1));
    }
}
