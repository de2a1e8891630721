#pragma once

#include "io/text_table.hpp"

namespace torsor::detail::io {

/// A header or --columns chooses the format and the order of the columns. Without them the width
/// chooses, and a word after the numbers is the class, as in OpenPCDet's labels.
void read_csv(Records& records, TextTable& table);

} // namespace torsor::detail::io
