#pragma once

#include "core/sim/exec/geometry.h"
#include "core/sim/exec/lanes.h"

namespace kp::sim {

/// Whose special registers are asked for.
struct WarpPlace {
    const Geometry& geometry;
    Dim3 block;
    unsigned warp = 0;
    const Lanes<Dim3>& threads;
};

/// What a value differs with in one launch.
enum class Variation : std::uint8_t { None = 0, ByBlock = 1, ByThread = 2, Any = 3 };

constexpr Variation operator|(Variation one, Variation other) {
    return static_cast<Variation>(static_cast<unsigned>(one) | static_cast<unsigned>(other));
}

/// One that keeps its value for as long as a thread lives, such as %tid.x.
class SpecialRegister {
public:
    static std::optional<SpecialRegister> named(std::string_view name);

    void fill(const WarpPlace& place, Lanes<std::uint32_t>& values) const { m_fill(place, m_axis, values); }
    Variation variation() const { return m_variation; }
    bool operator==(const SpecialRegister&) const = default;

    using Fill = void (*)(const WarpPlace&, unsigned axis, Lanes<std::uint32_t>&);

private:
    SpecialRegister(Fill filler, unsigned axis, Variation variation)
        : m_fill(filler), m_axis(axis), m_variation(variation) {}

    Fill m_fill;
    unsigned m_axis;
    Variation m_variation;
};

} // namespace kp::sim
