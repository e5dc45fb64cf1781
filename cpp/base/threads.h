// Runs native work on threads while the calling thread stays free for progress and Ctrl-C.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace skipvec {

// The tasks 0..count-1 of one job, handed out once each, in order.
class Tasks {
 public:
  explicit Tasks(uint64_t count) : count_(count) {}

  // False when none is left or the job was stopped.
  bool take(uint64_t& task) {
    task = next_.fetch_add(1, std::memory_order_relaxed);
    return task < count_ && !stopped();
  }
  // A task that may run long checks this and returns early.
  [[nodiscard]] bool stopped() const { return stopped_.load(std::memory_order_relaxed); }
  void stop() { stopped_.store(true, std::memory_order_relaxed); }
  [[nodiscard]] double share_taken() const;

 private:
  uint64_t count_;
  std::atomic<uint64_t> next_ = 0;
  std::atomic<bool> stopped_ = false;
};

// Lowers `value` to `limit` if it is higher, and returns what it was.
template <class T>
T lower_to(std::atomic<T>& value, T limit) {
  T known = value.load(std::memory_order_relaxed);
  while (limit < known && !value.compare_exchange_weak(known, limit, std::memory_order_relaxed)) {
  }
  return known;
}

// Called about ten times a second with the share of tasks taken. It cancels the job by throwing.
using Poll = std::function<void(double)>;

struct Crew {
  unsigned threads;
  Poll poll;
  bool is_brief = false;  // too little work to be worth starting a thread: the caller does it, and polls at the end

  // Calls work(tasks, thread index) on each thread. All threads have ended when this returns or rethrows.
  void run(uint64_t task_count, const std::function<void(Tasks&, unsigned)>& work) const;
};

}  // namespace skipvec
