#include "backend/fold_kernel.hpp"
#include "tensor/folds.hpp"
#include "tensor/visit.hpp"

namespace torsor::detail {
namespace {

template <class Fold, class Lift, class T>
FoldChain chain_of() {
  using Accumulator = typename Fold::Accumulator;
  return {fold_kernel<Fold, Lift, T>(), DType::of<Accumulator>(),
          chain_of<Fold, AsItIs, Accumulator>};
}

template <class Operation>
FoldChain total_chain(DType dtype) {
  return visit_number(dtype, []<class T>(T) {
    return chain_of<Total<Operation, std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>>,
                    AsItIs, T>();
  });
}

template <class Operation>
FoldChain extreme_chain(DType dtype) {
  return visit_number(dtype,
                      []<class T>(T) { return chain_of<Extreme<Operation, T>, AsItIs, T>(); });
}

template <bool All>
FoldChain truth_chain(DType dtype) {
  return visit_signless(dtype, []<class T>(T) { return chain_of<Truth<All>, Nonzero, T>(); });
}

} // namespace

FoldChain fold_chain(Reduction reduction, DType dtype) {
  switch (reduction) {
  case Reduction::sum:
    return total_chain<Add>(dtype);
  case Reduction::prod:
    return total_chain<Multiply>(dtype);
  case Reduction::squares:
    return visit_floating(dtype,
                          []<class T>(T) { return chain_of<Total<Add, T, true>, Squared, T>(); });
  case Reduction::min:
    return extreme_chain<Minimum>(dtype);
  case Reduction::max:
    return extreme_chain<Maximum>(dtype);
  case Reduction::all:
    return truth_chain<true>(dtype);
  case Reduction::any:
    return truth_chain<false>(dtype);
  default:
    return visit_number(dtype, []<class T>(T) { return chain_of<Winner<RankOf<T>>, Ranked, T>(); });
  }
}

} // namespace torsor::detail
