#include "core/sim/decode/code_layout.h"

#include <algorithm>

namespace kp::sim {

LabelId CodeLayout::newLabel() {
    m_blockOfLabel.push_back(0);
    return static_cast<LabelId>(m_blockOfLabel.size() - 1);
}

void CodeLayout::startBlock(bool followsOn) {
    if (followsOn)
        m_blocks.back().next = static_cast<std::uint32_t>(m_blocks.size());
    m_blocks.emplace_back();
}

void CodeLayout::place(LabelId label) {
    if (!m_blocks.back().steps.empty())
        startBlock(true);
    m_blockOfLabel[label] = static_cast<std::uint32_t>(m_blocks.size() - 1);
}

void CodeLayout::append(std::vector<Instruction> steps, std::optional<Ending> ending) {
    BasicBlock& block = m_blocks.back();
    std::move(steps.begin(), steps.end(), std::back_inserter(block.steps));
    if (!ending)
        return;
    block.targets = std::move(ending->targets);
    block.isTable = ending->isTable;
    startBlock(ending->mayFallThrough);
}

FlowGraph CodeLayout::resolveLabels() {
    FlowGraph graph;
    for (BasicBlock& block : m_blocks) {
        for (std::uint32_t& target : block.targets)
            target = m_blockOfLabel[target];
        graph.push_back(block.targets);
        if (block.next)
            graph.back().push_back(*block.next);
    }
    return graph;
}

void CodeLayout::addLatches(std::span<const Latch> latches) {
    for (const Latch& latch : latches) {
        const auto added = static_cast<std::uint32_t>(m_blocks.size());
        for (const std::uint32_t source : latch.sources) {
            BasicBlock& block = m_blocks[source];
            std::replace(block.targets.begin(), block.targets.end(), latch.head, added);
            if (block.next == latch.head)
                block.next = added;
        }
        m_blocks.push_back({.next = latch.head});
    }
}

std::uint32_t CodeLayout::appendTo(Program& program, Handler jump) {
    const BlockOrder order = orderBlocks(resolveLabels());
    addLatches(order.latches);

    std::vector<std::uint32_t> starts(m_blocks.size());
    auto end = static_cast<std::uint32_t>(program.code.size());
    for (std::size_t place = 0; place < order.blocks.size(); ++place) {
        BasicBlock& block = m_blocks[order.blocks[place]];
        if (place + 1 < order.blocks.size() && block.next == order.blocks[place + 1])
            block.next.reset();
        starts[order.blocks[place]] = end;
        end += static_cast<std::uint32_t>(block.steps.size()) + (block.next ? 1 : 0);
    }

    for (const std::uint32_t index : order.blocks) {
        BasicBlock& block = m_blocks[index];
        for (std::uint32_t& target : block.targets)
            target = starts[target];
        if (block.isTable) {
            block.steps.back().target = static_cast<std::uint32_t>(program.jumpTables.size());
            program.jumpTables.push_back(std::move(block.targets));
        } else if (!block.targets.empty()) {
            block.steps.back().target = block.targets.front();
        }
        std::move(block.steps.begin(), block.steps.end(), std::back_inserter(program.code));
        if (block.next) {
            Instruction step{.handler = jump, .effect = Effect::Jumps, .target = starts[*block.next]};
            if (!program.code.empty()) {
                step.site = program.code.back().site;
                step.borrowsSite = program.code.back().borrowsSite;
            }
            program.code.push_back(std::move(step));
        }
    }
    return starts[0];
}

} // namespace kp::sim
