#pragma once

#include <torsor/score/scores.hpp>

namespace torsor::detail::io {

/// The precision-recall curves as SVG, with a panel for each metric of each class that has labels.
std::string plot_of(const std::vector<score::Result>& results,
                    const std::vector<std::string>& class_names);

} // namespace torsor::detail::io
