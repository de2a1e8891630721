#pragma once

// For ask_for_huge_pages.
#include "backend/host/memory.hpp"
