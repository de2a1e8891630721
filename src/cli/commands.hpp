#pragma once

#include "io/writer.hpp"

#include <string>
#include <vector>

/// The commands, apart from their parsing, which needs no Kokkos and so no CUDA compiler.
namespace torsor::detail::cli {

struct CommonOptions {
  io::Destination output;
  std::string precision; ///< float32, float64, or empty to follow the input
  std::string device;    ///< cpu, gpu, or empty for the GPU where the build has one
  bool keep_invalid = false;
  std::string command_line;
};

struct IouOptions {
  std::string a, b;
  bool paired = false;
};

struct LieOptions {
  std::string group, op;
  std::vector<std::string> inputs;
  bool padded = false;
};

void run_lie(const LieOptions& options, const CommonOptions& common);
void run_iou(const IouOptions& options, const CommonOptions& common);
void run_info();

} // namespace torsor::detail::cli
