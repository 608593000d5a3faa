#pragma once

namespace kp {

/// For std::visit, which then does not compile where an alternative has no case.
template <typename... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace kp
