#pragma once

#include "backend/host/fold.hpp"
#include "backend/portable/fold.hpp"

namespace torsor::detail {

template <class Fold, class Lift, class T>
FoldKernel fold_kernel() {
  FoldKernel kernel{sizeof(T), nullptr, SharedFolds<Fold, Lift, T>::run};
  if constexpr (has_host_paths) {
    kernel.on_host = HostFold<Fold, Lift, T>::run;
  }
  return kernel;
}

} // namespace torsor::detail
