#include "core/predict/sass/warp_flow.h"

namespace kp::sass {

bool WarpFlow::resume() {
    while (!m_groups.empty() && m_groups.back().wait != Wait::Nothing) {
        LaneMask waiting = 0;
        for (const Group& group : m_groups)
            waiting |= group.wait == Wait::Lanes && group.position == position() ? group.lanes : 0;
        const auto ready = std::ranges::find(m_groups.rbegin(), m_groups.rend(), Wait::Nothing, &Group::wait);
        const auto stuck = std::ranges::min_element(
            m_groups, {}, [](const Group& each) { return std::pair(each.wait, each.position); });
        if (m_groups.back().wait == Wait::Lanes && (m_groups.back().awaited & m_live & ~waiting) == 0)
            release(Wait::Lanes, waiting);
        else if (ready != m_groups.rend())
            std::rotate(ready.base() - 1, ready.base(), m_groups.end());
        else if (stuck->wait == Wait::Lanes) // Those that it awaits have left, or wait elsewhere.
            release(Wait::Lanes, lanesWhere([&](unsigned lane) {
                        return std::ranges::any_of(m_groups, [&](const Group& each) {
                            return each.position == stuck->position && hasLane(each.lanes, lane);
                        });
                    }));
        else
            return false;
    }
    return !m_groups.empty();
}

void WarpFlow::release(Wait wait, LaneMask lanes) {
    std::vector<Group> released;
    std::erase_if(m_groups, [&](const Group& group) {
        if (group.wait != wait || (group.lanes & lanes) == 0)
            return false;
        if (const auto same = std::ranges::find(released, group.position, &Group::position); same != released.end())
            same->lanes |= group.lanes;
        else
            released.push_back({group.position, group.lanes});
        return true;
    });
    m_groups.insert(m_groups.end(), released.begin(), released.end());
}

void WarpFlow::jump(LaneMask lanes, std::uint32_t target) {
    Group& group = m_groups.back();
    if (lanes == group.lanes || lanes == 0) {
        group.position = lanes != 0 ? target : group.position + 1;
        return;
    }
    Group other{group.position + 1, group.lanes & ~lanes};
    group = {target, lanes};
    if (group.position < other.position) // The earlier code goes first.
        std::swap(group, other);
    m_groups.push_back(other);
}

void WarpFlow::jumpEach(LaneMask lanes, const Words& targets) {
    const Group whole = m_groups.back();
    m_groups.pop_back();
    if ((whole.lanes & ~lanes) != 0)
        m_groups.push_back({whole.position + 1, whole.lanes & ~lanes});
    while (lanes != 0) {
        const std::uint32_t target = targets[std::countr_zero(lanes)];
        m_groups.push_back({target, lanes & lanesWhere([&](unsigned lane) { return targets[lane] == target; })});
        lanes &= ~m_groups.back().lanes;
    }
}

void WarpFlow::exit(LaneMask lanes) {
    m_live &= ~lanes;
    advance();
    if ((m_groups.back().lanes &= ~lanes) == 0)
        m_groups.pop_back();
}

void WarpFlow::yield() {
    advance();
    standBack();
}

void WarpFlow::standBack() {
    std::rotate(m_groups.begin(), m_groups.end() - 1, m_groups.end());
}

bool WarpFlow::isAtBlockBarrier() const {
    return std::ranges::count(m_groups, Wait::Block, &Group::wait) > 0 &&
           std::ranges::count(m_groups, Wait::Nothing, &Group::wait) == 0;
}

void WarpFlow::meet(LaneMask lanes) {
    advance();
    if ((lanes & m_live & ~this->lanes()) != 0)
        m_groups.back() = {position(), this->lanes(), Wait::Lanes, lanes};
}

void WarpFlow::waitForBlock() {
    advance();
    m_groups.back().wait = Wait::Block;
}

void WarpFlow::leaveBlockBarrier() {
    release(Wait::Block, allLanes);
}

} // namespace kp::sass
