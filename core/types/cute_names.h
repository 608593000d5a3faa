#pragma once

#include <string>

namespace kp {

/// A name with CuTe's types as CuTe prints them: "(_128,int)" for "cute::tuple<cute::C<128>, int>".
std::string withCuteNotation(std::string_view name);

} // namespace kp
