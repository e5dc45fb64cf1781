#include "text/encoded.h"

#include <stdexcept>
#include <utility>

#include "base/random.h"

namespace skipvec {

Buffer<uint64_t> hash_runs(Runs runs, uint64_t seed) {
  Buffer<uint64_t> hashes(runs.ends.size());
  for (size_t run = 0; run < hashes.size(); ++run) {
    uint64_t sum = 0;
    for (size_t at = runs.start(run); at < runs.end(run); ++at)
      sum = (sum * 0x9E3779B97F4A7C15) + mix(seed + runs.ids[at]);
    hashes[run] = mix(sum);
  }
  return hashes;
}

EncodedText renumber(Runs sentences, std::span<const int64_t> document_ends, std::span<const uint32_t> new_ids) {
  EncodedText result;
  result.ids.resize(sentences.ids.size());
  result.boundaries.sentence_ends.reserve(sentences.ends.size());
  result.boundaries.document_ends.reserve(document_ends.size());
  uint32_t* out = result.ids.data();
  int64_t kept = 0;
  size_t document = 0;
  const auto end_documents_at = [&](size_t position) {
    for (; document < document_ends.size() && std::cmp_equal(document_ends[document], position); ++document) {
      result.boundaries.end_document(kept);
    }
  };
  end_documents_at(0);  // empty documents at the start have no sentence end of their own
  for (size_t sentence = 0; sentence <= sentences.ends.size(); ++sentence) {
    const size_t end = sentences.end(sentence);
    for (size_t at = sentences.start(sentence); at < end; ++at) {
      if (sentences.ids[at] >= new_ids.size()) throw std::out_of_range("a word id has no new id");
      const uint32_t id = new_ids[sentences.ids[at]];
      out[kept] = id;
      kept += id != kAbsent;
    }
    if (sentence < sentences.ends.size()) result.boundaries.end_sentence(kept);
    end_documents_at(end);
  }
  result.ids.resize(kept);
  return result;
}

}  // namespace skipvec
