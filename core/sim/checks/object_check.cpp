#include "core/base/text.h"
#include "core/sim/checks/checks.h"
#include "core/sim/checks/register_tags.h"
#include "core/sim/checks/wording.h"

namespace kp::sim {

namespace {

/// A pointer's tag is the number of an Object, from 1.
class ObjectCheck final : public Observer {
public:
    ObjectCheck(const Block& block, const SimulationPlan& plan)
        : m_block(block), m_program(block.program()), m_plan(plan) {
        for (const std::string& opcode : m_program.opcodes)
            m_keepsObject.push_back(
                isAmong(opcode.substr(0, opcode.find('.')), {"mov", "cvt", "cvta", "add", "or", "ld", "st"}));
    }

    bool wantsSteps() const override { return true; }
    bool wantsAccesses() const override { return true; }

    void onBlockStart() override {
        m_isOn = isFollowed(m_block, m_plan);
        while (m_isOn && m_warps.size() < m_block.warpCount())
            m_warps.emplace_back(m_program);
        for (RegisterTags& tags : m_warps)
            tags.clear();
        m_dynamicBytes.clear();
    }

    void onCall(const Warp& warp, const Call& call) override {
        if (m_isOn)
            m_warps[warp.index].pass(call.site.arguments, call.callee.parameters, call.lanes);
    }

    void onReturn(const Warp& warp, const Call& call) override {
        if (m_isOn)
            m_warps[warp.index].leave(call);
    }

    void onStep(const Warp& warp, const Instruction& step) override {
        if (!m_isOn)
            return;
        RegisterTags& tags = m_warps[warp.index];
        // A load may overwrite its own address.
        m_addressLanes = tags.lanes(step.address.base) & warp.active;
        forEachLane(m_addressLanes, [&](unsigned lane) { m_addressTags[lane] = tags.at(step.address.base, lane); });
        LaneMask tagged = 0;
        if (m_keepsObject[step.opcode] && !step.operands.empty() && step.effect != Effect::Loads &&
            step.effect != Effect::Stores) {
            for (const Operand& source : std::span(step.operands).subspan(1)) {
                forEachLane(tags.lanes(source) & warp.active & ~tagged,
                            [&](unsigned lane) { tags.set(step.operands[0], lane, tags.at(source, lane)); });
                tagged |= tags.lanes(source) & warp.active;
            }
        }
        for (std::size_t index = 0; index < step.operands.size(); ++index) {
            if (isResult(step, index))
                tags.clear(step.operands[index], warp.active & (index == 0 ? ~tagged : allLanes));
        }
        if (const auto variable = m_program.source.statements[step.statement].addressOf;
            variable && step.endsStatement && !step.operands.empty())
            forEachLane(warp.active,
                        [&](unsigned lane) { tags.set(step.operands[0], lane, tagFor(warp, *variable, lane)); });
        if (step.effect == Effect::Loads || step.effect == Effect::Stores)
            checkSubscripts(warp, step);
    }

    void onAccess(const Warp& warp, const Instruction& step, const Access& access) override {
        if (!m_isOn || access.phase != Access::Phase::Whole)
            return;
        forEachLane(access.lanes & m_addressLanes, [&](unsigned lane) {
            const Object& object = m_objects[m_addressTags[lane] - 1];
            const bool isLocal = m_program.source.variables[object.variable].storage == SourceVariable::Storage::Frame;
            if (isLocal && access.region.space == ptx::Space::Local)
                checkLocal(warp, step, access, lane, object);
            else if (!isLocal && access.region.space == ptx::Space::Shared && !step.isSpeculative)
                checkDynamic(warp, step, access, lane, m_program.source.variables[object.variable].name);
        });
    }

private:
    struct Object {
        std::uint32_t variable = 0;
        std::uint64_t start = 0; ///< Of a local one, in its thread's local memory.

        auto operator<=>(const Object&) const = default;
    };

    /// The last write to a byte of dynamic shared memory, and the array whose value that overwrote.
    struct DynamicByte {
        std::string_view writer;
        std::string_view overwritten;
        Site site = 0;
        unsigned thread = 0;
    };

    std::uint32_t tagFor(const Warp& warp, std::uint32_t number, unsigned lane) {
        const SourceVariable& variable = m_program.source.variables[number];
        Object object{number};
        if (variable.storage == SourceVariable::Storage::Frame) {
            const Function& function = m_program.functions[m_program.source.scopes[variable.scope].function];
            object.start = m_block.calls(warp).framesAt(warp.flow->current.depth)[lane].stackEnd - function.frameBytes +
                           variable.address;
        }
        const auto [known, isNew] =
            m_tagsByObject.try_emplace(object, static_cast<std::uint32_t>(m_objects.size() + 1));
        if (isNew)
            m_objects.push_back(object);
        return known->second;
    }

    void checkSubscripts(const Warp& warp, const Instruction& step) const {
        const std::vector<Subscript>& subscripts = m_program.source.statements[step.statement].subscripts;
        if (subscripts.empty() || !step.hasOwnLine ||
            std::ranges::binary_search(m_plan.castLines, m_program.sites[step.site].line))
            return;
        for (const Subscript& subscript : subscripts) {
            const Lanes<std::int64_t>& scaled = warp.registers.read<std::int64_t>(subscript.scaledIndex);
            forEachLane(warp.active, [&](unsigned lane) {
                const std::int64_t index =
                    (scaled[lane] + subscript.addend) / static_cast<std::int64_t>(subscript.elementBytes);
                if (static_cast<std::uint64_t>(index) < subscript.count)
                    return;
                m_block.report(m_block.keyOf(FindingKind::OutOfBounds, warp, step, lane), [&] {
                    return fmt::format("{} {} element {} of {}, which has {}. That lands in whatever lies {} it.",
                                       m_block.describeThread(warp, lane),
                                       pastTenseOf(step.effect == Effect::Loads ? AccessKind::Load : AccessKind::Store),
                                       index, subscript.array, counted(subscript.count, "element"),
                                       index < 0 ? "before" : "after");
                });
            });
        }
    }

    void checkLocal(const Warp& warp, const Instruction& step, const Access& access, unsigned lane,
                    const Object& object) const {
        const SourceVariable& variable = m_program.source.variables[object.variable];
        const auto offset =
            static_cast<std::int64_t>(access.offsets[lane] - std::uint64_t{lane} * m_program.stackBytes - object.start);
        if (variable.type.size == 0 || (offset >= 0 && static_cast<std::uint64_t>(offset) < variable.type.size) ||
            step.isSpeculative)
            return;
        m_block.report(m_block.keyOf(FindingKind::OutOfBounds, warp, step, lane), [&] {
            const bool isArray = variable.type.kind == TypeKind::Array;
            const auto size = static_cast<std::int64_t>(isArray ? variable.type.element().size : variable.type.size);
            return fmt::format("{} {} {}[{}], but {} has {}. That lands in another local variable.",
                               m_block.describeThread(warp, lane), pastTenseOf(access.kind), variable.name,
                               (offset - (offset < 0 ? size - 1 : 0)) / size, variable.name,
                               counted(isArray ? variable.type.count : 1, "element"));
        });
    }

    /// Two names for the same memory are fine, until one of them reads what the other has put in its value's place.
    void checkDynamic(const Warp& warp, const Instruction& step, const Access& access, unsigned lane,
                      std::string_view name) {
        m_dynamicBytes.resize(std::max<std::size_t>(m_dynamicBytes.size(), access.region.bytes));
        for (DynamicByte& byte : std::span(m_dynamicBytes).subspan(access.offsets[lane], access.bytes)) {
            if (access.kind != AccessKind::Store && byte.overwritten == name) {
                FindingKey key = m_block.keyOf(FindingKind::Overlap, warp, step, lane);
                key.otherSite = byte.site;
                key.otherThread = ThreadNumber{m_block.number(), byte.thread};
                return m_block.report(key, [&] {
                    return fmt::format(
                        "{0} read from {1}, but a write to {2} on {3} had replaced that value. All extern __shared__ "
                        "arrays start at the same address: declare one, and make {2} a pointer past the end of {1}.",
                        m_block.describeThread(warp, lane), name, byte.writer,
                        m_block.launch().describeSite(byte.site, key.site));
                });
            }
            if (access.kind != AccessKind::Load)
                byte = {name, byte.writer == name ? byte.overwritten : byte.writer, m_block.siteOf(warp, step, lane),
                        warp.threadOf(lane)};
        }
    }

    const Block& m_block;
    const Program& m_program;
    const SimulationPlan& m_plan;
    std::vector<bool> m_keepsObject; ///< For each opcode.
    std::vector<RegisterTags> m_warps;
    std::vector<Object> m_objects;
    std::map<Object, std::uint32_t> m_tagsByObject;
    std::vector<DynamicByte> m_dynamicBytes;
    LaneMask m_addressLanes = 0; ///< Those whose address in the present step has a tag.
    Lanes<std::uint32_t> m_addressTags{};
    bool m_isOn = false;
};

} // namespace

std::unique_ptr<Observer> makeObjectCheck(const Block& block, const SimulationPlan& plan) {
    return std::make_unique<ObjectCheck>(block, plan);
}

} // namespace kp::sim
