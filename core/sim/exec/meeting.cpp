#include "core/sim/exec/meeting.h"

namespace kp::sim {

Meeting::Meeting(Warp& warp, const Instruction& step)
    : m_warp(warp), m_step(step), m_masks(warp.registers.read<LaneMask>(step.operands[0])) {
    Flow& flow = *warp.flow;
    findGuests();
    LaneMask waiting = 0;
    for (const Guest& guest : guests())
        waiting |= guest.lanes;
    if (waiting != 0)
        m_masks = read(0);

    m_lanes = admit(warp.active | waiting);
    m_hosts = m_lanes & warp.active;
    for (Guest& guest : std::span(m_guests).first(m_guestCount))
        guest.lanes &= m_lanes;
    if ((m_lanes & waiting) != 0)
        flow.release(m_lanes, Wait::Warp);
    if (m_hosts != warp.active)
        flow.move({warp.active & ~m_hosts, flow.current.pc - 1, flow.current.depth, Wait::Warp});
}

void Meeting::findGuests() {
    const std::vector<Instruction>& code = m_warp.block->program().code;
    for (const Fragment& fragment : m_warp.flow->others()) {
        if (fragment.wait == Wait::Warp && code[fragment.pc].handler == m_step.handler &&
            code[fragment.pc].mode == m_step.mode)
            m_guests.at(m_guestCount++) = {fragment.lanes, &code[fragment.pc]};
    }
}

/// A group with one mask goes ahead once all that it names have come with that mask. Lanes that are converged go
/// ahead whatever their masks, as they do on a GPU, and the observers hear of it.
LaneMask Meeting::admit(LaneMask arrived) {
    Block& block = *m_warp.block;
    const LaneMask live = m_warp.flow->live();
    LaneMask admitted = 0;
    for (LaneMask remaining = m_warp.active; remaining != 0;) {
        const LaneMask mask = m_masks[firstLane(remaining)];
        const LaneMask group = arrived & lanesWhere([&](unsigned lane) { return m_masks[lane] == mask; });
        const LaneMask missing = mask & live & ~group;
        remaining &= ~group;
        if (const LaneMask unnamed = group & m_warp.active & ~mask; unnamed != 0)
            block.announce(&Observer::onMaskMistake, m_warp, m_step, MaskMistake::LeavesOutItself, firstLane(unnamed),
                           0U, mask);
        if ((missing & ~m_warp.active) != 0)
            continue;
        if (missing != 0)
            block.announce(&Observer::onMaskMistake, m_warp, m_step, MaskMistake::DiffersFromPartner,
                           firstLane(group & m_warp.active), firstLane(missing), mask);
        admitted |= group;
        block.announce(&Observer::onWarpMeeting, m_warp, m_step, group | missing, mask & ~live);
    }
    return admitted;
}

LaneMask Meeting::readPredicate(std::size_t operand) const {
    LaneMask values = m_warp.registers.predicate(m_step.operands[operand]) & m_hosts;
    for (const Guest& guest : guests())
        values |= m_warp.registers.predicate(guest.step->operands[operand]) & guest.lanes;
    return values;
}

void Meeting::writePredicate(std::size_t operand, LaneMask values) const {
    m_warp.registers.setPredicate(m_step.operands[operand], m_hosts, values);
    for (const Guest& guest : guests())
        m_warp.registers.setPredicate(guest.step->operands[operand], guest.lanes, values);
}

} // namespace kp::sim
