#include "autograd/gradient_table.hpp"

namespace torsor::detail {

TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE_GRADIENT_KERNELS, Group::RxSO3)
TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE_GRADIENT_KERNELS, Group::Sim3)

} // namespace torsor::detail
