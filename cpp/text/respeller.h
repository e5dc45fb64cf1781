// Remembers the final spelling of tokens that need Unicode normalisation, which Python's own functions work out.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "text/vocabulary.h"

namespace skipvec {

using Respell = std::function<std::vector<std::string>(const std::vector<std::string_view>&)>;

class Respeller {
 public:
  explicit Respeller(Respell respell) : respell_(std::move(respell)) {}

  // Calls use(i, spelling) for each token. `respell` is called at most once, with all those not seen lately.
  template <class Use>
  void spell(const Tokens& tokens, const Use& use) {
    if (spellings_.size() > kMostTokens || bytes_ > kMostBytes) *this = Respeller(respell_);
    seen_.add(tokens, at_least(ids_, tokens.count));
    if (seen_.size() > spellings_.size()) learn_new_tokens();
    for (size_t i = 0; i < tokens.count; ++i) use(i, spellings_[ids_[i]]);
  }

 private:
  static constexpr size_t kMostTokens = size_t{1} << 17;
  static constexpr size_t kMostBytes = size_t{4} << 20;

  void learn_new_tokens() {
    std::vector<std::string_view> fresh;
    for (uint32_t id = spellings_.size(); id < seen_.size(); ++id) fresh.push_back(seen_.word(id));
    for (std::string& spelling : respell_(fresh)) {
      bytes_ += spelling.size();
      spellings_.push_back(std::move(spelling));
    }
  }

  Respell respell_;
  Vocabulary seen_;
  std::vector<std::string> spellings_;  // by id in seen_
  size_t bytes_ = 0;
  Buffer<uint32_t> ids_;
};

}  // namespace skipvec
