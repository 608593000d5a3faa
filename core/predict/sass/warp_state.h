#pragma once

#include "core/device/warp_access.h"
#include "core/predict/sass/device_image.h"
#include "core/predict/sass/machine_code.h"
#include "core/sim/exec/lanes.h"

#include <bit>

namespace kp::sass {

using sim::allLanes;
using sim::forEachLane;
using sim::hasLane;
using sim::Lanes;
using sim::lanesWhere;

using Words = Lanes<std::uint32_t>;
using Pairs = Lanes<std::uint64_t>;

/// `make(lane)` for every lane.
template <typename Make>
auto perLane(const Make& make) {
    Lanes<decltype(make(0U))> values;
    for (unsigned lane = 0; lane < warpLanes; ++lane)
        values[lane] = make(lane);
    return values;
}

/// A warp's registers. A uniform one is kept as 32 equal lanes.
class WarpState {
public:
    explicit WarpState(const DeviceImage& image) : m_image(&image), m_registers(registerCount) {}

    /// The lanes that the instruction in hand writes.
    LaneMask active = 0;

    // These leave a sign and an absolute value to the caller, but apply an inversion.
    Words words(const Operand& operand, unsigned word = 0) const;
    /// An integer's immediate is extended by its sign.
    Pairs pairs(const Operand& operand) const;
    LaneMask predicate(const Operand& operand) const {
        return operand.isInverted ? ~m_predicates[operand.index % m_predicates.size()]
                                  : m_predicates[operand.index % m_predicates.size()];
    }

    Lanes<float> floats(const Operand& operand) const;
    Lanes<double> doubles(const Operand& operand) const;
    const Words& plain(unsigned index) const { return m_registers[index]; }

    // Each does nothing to an operand of another kind.
    void set(const Operand& target, const Words& values, unsigned word = 0);
    void set(const Operand& target, const Pairs& values);
    void set(const Operand& target, const Lanes<float>& values) { set(target, std::bit_cast<Words>(values)); }
    void set(const Operand& target, const Lanes<double>& values) { set(target, std::bit_cast<Pairs>(values)); }
    void setPredicate(const Operand& target, LaneMask value);

private:
    const DeviceImage* m_image;
    std::vector<Words> m_registers;
    std::array<LaneMask, 2 * firstUniformPredicate> m_predicates{0, 0, 0, 0, 0, 0, 0, allLanes};
};

/// An instruction's operands, with the predicates that it sets and takes parted from its values.
struct Operands {
    explicit Operands(const Instruction& instruction);

    /// What is absent reads as zero or false, and takes any write.
    static const Operand& at(std::span<const Operand> list, std::size_t index);
    const Operand& source(std::size_t index) const { return at(sources, index); }
    const Operand& flagOut(std::size_t index) const { return at(flagsOut, index); }
    const Operand& flagIn(std::size_t index) const { return at(flagsIn, index); }

    Operand target;
    std::vector<Operand> flagsOut;
    std::vector<Operand> sources;
    std::vector<Operand> flagsIn;
};

// Each is false for an instruction of another family.
bool executeInteger(const Instruction& instruction, const Operands& operands, WarpState& warp);
bool executeFloat(const Instruction& instruction, const Operands& operands, WarpState& warp);
bool executeCollective(const Instruction& instruction, const Operands& operands, WarpState& warp, LaneMask lanes);

/// Sets the two predicates of a comparison, from its outcome and the predicate that it is combined with.
void setComparison(const Instruction& instruction, const Operands& operands, WarpState& warp, LaneMask outcome);

} // namespace kp::sass
