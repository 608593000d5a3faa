#pragma once

#include "core/sim/exec/block.h"

namespace kp::sim {

/// Lanes that execute a `.sync` instruction together. As on Volta and later, they may have come to different steps,
/// provided that those have one handler and one mode. The first operand of each step is its mask.
class Meeting {
public:
    /// Those of the active lanes whose partners are all here take part. The others are made to wait.
    Meeting(Warp& warp, const Instruction& step);

    /// Whether all 32 lanes are at the step and name each other. They then need no Meeting, and the observers have
    /// been told.
    static bool isOfWholeWarp(Warp& warp, const Instruction& step) {
        LaneMask named = warp.active;
        for (const LaneMask mask : warp.registers.read<LaneMask>(step.operands[0]))
            named &= mask;
        if (named == allLanes)
            warp.block->announce(&Observer::onWarpMeeting, warp, step, allLanes, LaneMask{0});
        return named == allLanes;
    }

    /// May be empty.
    LaneMask lanes() const { return m_lanes; }
    /// Each lane's own mask, as it gave it.
    const Lanes<LaneMask>& masks() const { return m_masks; }

    /// Each lane's operand from its own step.
    Lanes<std::uint32_t> read(std::size_t operand) const {
        Lanes<std::uint32_t> values = m_warp.registers.read<std::uint32_t>(m_step.operands[operand]);
        for (const Guest& guest : guests()) {
            const Lanes<std::uint32_t>& theirs = m_warp.registers.read<std::uint32_t>(guest.step->operands[operand]);
            forEachLane(guest.lanes, [&](unsigned lane) { values[lane] = theirs[lane]; });
        }
        return values;
    }
    LaneMask readPredicate(std::size_t operand) const;

    void write(std::size_t operand, const Lanes<std::uint32_t>& values) const {
        m_warp.registers.write(m_step.operands[operand], m_hosts, values);
        for (const Guest& guest : guests())
            m_warp.registers.write(guest.step->operands[operand], guest.lanes, values);
    }
    void writePredicate(std::size_t operand, LaneMask values) const;

private:
    /// Lanes that were waiting.
    struct Guest {
        LaneMask lanes;
        const Instruction* step;
    };

    std::span<const Guest> guests() const { return {m_guests.data(), m_guestCount}; }
    void findGuests();
    LaneMask admit(LaneMask arrived);

    Warp& m_warp;
    const Instruction& m_step;
    Lanes<LaneMask> m_masks;
    LaneMask m_hosts = 0; ///< The active lanes that take part.
    LaneMask m_lanes = 0;
    Lanes<Guest> m_guests;
    std::size_t m_guestCount = 0;
};

} // namespace kp::sim
