#include "autograd/gradient_table.hpp"

namespace torsor::detail {

TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE_GRADIENT_KERNELS, Group::SO3)
TORSOR_FOR_EACH_SPACE(TORSOR_INSTANTIATE_GRADIENT_KERNELS, Group::SE3)

} // namespace torsor::detail
