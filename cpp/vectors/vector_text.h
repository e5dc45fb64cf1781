// Rows of the text formats of word2vec, GloVe and fastText: a word, then numbers, separated by spaces or tabs.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace skipvec {

struct ParsedRows {
  std::vector<std::string_view> words;  // into the text
  Buffer<float> values;
  size_t lines = 0;      // that were read, blank ones included
  bool stopped = false;  // at a line that is not a row, which `lines` leaves out
};

// A row's last `dim` fields are its numbers and all before them is its word, which may hold spaces. Numbers are
// rounded as strtod and then a cast would round them.
ParsedRows parse_rows(std::string_view text, size_t dim);

// Appends a space and a number that reads back exactly for each value, then a line end.
void format_row(std::span<const float> values, std::string& out);

}  // namespace skipvec
