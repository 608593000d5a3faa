#include "core/base/text.h"
#include "core/sim/checks/checks.h"
#include "core/sim/checks/register_tags.h"
#include "core/sim/checks/wording.h"

namespace kp::sim {

namespace {

/// What an instruction makes of an undefined source.
enum class Handling : std::uint8_t { Computes, Copies, Ands, Ors, Selects, Shuffles, Prints, Replaces, Multiplies };

Handling handlingOf(std::string_view opcode) {
    const std::string_view name = opcode.substr(0, opcode.find('.'));
    if (isAmong(name, {"mov", "cvta", "ld", "st", "prmt", "bfi", "bfe", "shl", "shr"}) ||
        (name == "cvt" && !contains(opcode, ".f") && !contains(opcode, ".bf")))
        return Handling::Copies;
    if (isAmong(name, {"atom", "red"}) && std::ranges::any_of(std::array{".exch", ".cas", ".and", ".or"},
                                                              [&](const char* part) { return contains(opcode, part); }))
        return Handling::Replaces;
    constexpr std::array<std::pair<std::string_view, Handling>, 7> others{{{"mma", Handling::Multiplies},
                                                                           {"wmma", Handling::Multiplies},
                                                                           {"and", Handling::Ands},
                                                                           {"or", Handling::Ors},
                                                                           {"selp", Handling::Selects},
                                                                           {"shfl", Handling::Shuffles},
                                                                           {"call", Handling::Prints}}};
    const auto* other = std::ranges::find(others, name, &std::pair<std::string_view, Handling>::first);
    return other != others.end() ? other->second : Handling::Computes;
}

/// Where an undefined value came into being.
struct Birth {
    enum class Kind : std::uint8_t { Unset, Unwritten, Shuffled };

    Kind kind = Kind::Unset;
    bool isComputed = false; ///< It is no longer a mere copy.
    Site site = 0;           ///< For a variable that is not set, where it was first computed with.
    unsigned thread = 0;
    std::uint64_t place = 0; ///< The register's offset, the offset in the region, or the lane.
    const Region* region = nullptr;
    const Instruction* step = nullptr;
    ptx::Space space = ptx::Space::Global; ///< The region of a thread's local memory does not last.
};

/// As Valgrind does, it lets undefined values be copied and computed with, and reports those that decide a branch or an
/// address, are printed, or reach global memory. A tag is the number of a Birth, from 1.
class UndefinedValueCheck final : public Observer {
public:
    UndefinedValueCheck(const Block& block, const SimulationPlan& plan, std::shared_ptr<UnwrittenReads> reads)
        : m_block(block), m_program(block.program()), m_plan(plan), m_reads(std::move(reads)) {
        std::ranges::transform(m_program.opcodes, std::back_inserter(m_handlings), handlingOf);
    }

    bool wantsSteps() const override { return true; }
    bool wantsAccesses() const override { return true; }

    void onBlockStart() override {
        m_isOn = isFollowed(m_block, m_plan);
        m_readsUnwritten = isSuspect(m_block, m_plan);
        if (!m_isOn)
            return;
        m_births.clear();
        m_inMemory.clear();
        while (m_warps.size() < m_block.warpCount())
            m_warps.push_back(
                {RegisterTags(m_program), std::vector<LaneMask>(m_program.registerBytes / sizeof(LaneMask) + 1)});
        for (WarpTags& warp : m_warps) {
            warp.tags.clear();
            markUnset(warp, m_program.functions.front(), allLanes, allLanes);
        }
    }

    void onCall(const Warp& warp, const Call& call) override {
        if (!m_isOn)
            return;
        m_warps[warp.index].tags.pass(call.site.arguments, call.callee.parameters, call.lanes);
        markUnset(m_warps[warp.index], call.callee, call.lanes, call.lanes);
    }

    void onReturn(const Warp& warp, const Call& call) override {
        if (!m_isOn)
            return;
        m_warps[warp.index].tags.leave(call);
        if (call.callee.mayRecur)
            markUnset(m_warps[warp.index], call.callee, call.lanes, 0);
    }

    void onStep(const Warp& warp, const Instruction& step) override {
        if (!m_isOn)
            return;
        forEachLane(undefinedIn(warp, step, step.guard) & warp.flow->current.lanes,
                    [&](unsigned lane) { use(warp, step, step.guard, lane, "decides a branch"); });
        forEachLane(undefinedIn(warp, step, step.address.base) & warp.active,
                    [&](unsigned lane) { use(warp, step, step.address.base, lane, "is used as an index"); });
        const Handling handling = m_handlings[step.opcode];

        for (const Operand& operand :
             handling == Handling::Multiplies ? std::span(step.operands) : std::span<const Operand>())
            forEachLane(operand.bank == Bank::Registers ? m_warps[warp.index].tags.lanes(operand) & warp.active : 0,
                        [&](unsigned lane) {
                            report(warp, step, lane, m_warps[warp.index].tags.at(operand, lane),
                                   "goes into a tensor instruction");
                        });
        LaneMask tainted = 0;
        for (std::size_t index = 1; index < step.operands.size() && step.effect == Effect::Computes; ++index)
            tainted |= undefinedIn(warp, step, step.operands[index]) & warp.active;
        WarpTags& own = m_warps[warp.index];
        forEachLane(tainted, [&](unsigned lane) {
            own.tags.set(step.operands[0], lane, resultTag(warp, step, handling, lane));
        });
        for (std::size_t index = 0; index < step.operands.size(); ++index) {
            const Operand& operand = step.operands[index];
            if (operand.bank != Bank::Registers || !isResult(step, index) ||
                (handling == Handling::Shuffles && index == 1))
                continue;
            own.unset[RegisterTags::slotOf(operand)] &= ~warp.active;
            own.tags.clear(operand, warp.active & ~tainted);
        }
    }

    void onLanding(const Delivery& delivery) override {
        const Pieces& pieces = delivery.target;
        for (const std::uint32_t offset : m_inMemory.empty() ? std::span<const std::uint32_t>() : pieces.offsets)
            forget(pieces.region->data + offset, pieces.bytes);
    }

    void onVisit(const Warp& /*warp*/, const Instruction& /*step*/, const Access& access) override {
        forEachLane(access.kind == AccessKind::Store ? access.lanes : 0,
                    [&](unsigned lane) { forget(access.region.data + access.offsets[lane], access.bytes); });
    }

    void onShuffle(const Warp& warp, const Instruction& step, const Shuffled& shuffle) override {
        if (!m_isOn)
            return;
        Lanes<std::uint32_t> tags{};
        const LaneMask undefined = undefinedIn(warp, step, shuffle.value);
        forEachLane(shuffle.lanes, [&](unsigned lane) {
            const unsigned from = shuffle.sources[lane];
            if (hasLane(shuffle.undefined, lane))
                tags[lane] = isUsers(warp, step, lane)
                                 ? add({Birth::Kind::Shuffled, true, m_block.siteOf(warp, step, lane),
                                        warp.threadOf(lane), from})
                                 : 0;
            else if (hasLane(undefined & shuffle.lanes, from))
                tags[lane] = tagOf(warp, shuffle.value, from);
        });
        WarpTags& own = m_warps[warp.index];
        own.unset[RegisterTags::slotOf(shuffle.result)] &= ~shuffle.lanes;
        forEachLane(shuffle.lanes, [&](unsigned lane) { own.tags.set(shuffle.result, lane, tags[lane]); });
    }

    void onAccess(const Warp& warp, const Instruction& step, const Access& access) override {
        const UnwrittenReads reads = std::exchange(*m_reads, {});
        if (!m_isOn || access.isTexel || access.region.space == ptx::Space::Constant)
            return;
        if (access.kind == AccessKind::Atomic)
            update(warp, step, access);
        else if (access.kind == AccessKind::Store)
            store(warp, step, access);
        else if (!m_inMemory.empty() || mayBeUnwritten(access.region))
            load(warp, step, access);
        for (const auto& [lane, element] : reads) {
            if (element < step.operands.size() && isUsers(warp, step, lane))
                m_warps[warp.index].tags.set(
                    step.operands[element], lane,
                    add({Birth::Kind::Unwritten, true, m_block.siteOf(warp, step, lane), warp.threadOf(lane),
                         access.offsets[lane] + std::uint64_t{element} * step.elementBytes, &access.region, &step,
                         access.region.space}));
        }
    }

private:
    struct WarpTags {
        RegisterTags tags;
        std::vector<LaneMask> unset; ///< For each register.
    };

    static void markUnset(WarpTags& warp, const Function& function, LaneMask lanes, LaneMask values) {
        for (const auto& [name, operand] : function.registers) {
            LaneMask& unset = warp.unset[RegisterTags::slotOf(operand)];
            unset = (unset & ~lanes) | values;
        }
    }

    bool isUsers(const Warp& warp, const Instruction& step, unsigned lane) const {
        return !step.isSpeculative && m_program.isUsersSite[m_block.siteOf(warp, step, lane)];
    }

    /// A library may read registers of its own that it has not set.
    LaneMask undefinedIn(const Warp& warp, const Instruction& step, const Operand& operand) const {
        if (operand.bank != Bank::Registers)
            return 0;
        const WarpTags& own = m_warps[warp.index];
        return own.tags.lanes(operand) | (step.hasOwnLine ? own.unset[RegisterTags::slotOf(operand)] : 0);
    }

    std::uint32_t add(const Birth& birth) {
        constexpr std::size_t mostBirths = 1U << 20U;
        if (m_births.size() == mostBirths)
            return 0;
        m_births.push_back(birth);
        return static_cast<std::uint32_t>(m_births.size());
    }

    /// For a lane in which the operand is undefined.
    std::uint32_t tagOf(const Warp& warp, const Operand& operand, unsigned lane) {
        const WarpTags& own = m_warps[warp.index];
        return hasLane(own.unset[RegisterTags::slotOf(operand)], lane)
                   ? add({.thread = warp.threadOf(lane), .place = operand.offset})
                   : own.tags.at(operand, lane);
    }

    std::uint32_t resultTag(const Warp& warp, const Instruction& step, Handling handling, unsigned lane) {
        const auto isUndefined = [&](const Operand& operand) {
            return hasLane(undefinedIn(warp, step, operand), lane);
        };
        std::span<const Operand> sources = std::span(step.operands).subspan(1);
        if (handling == Handling::Selects && sources.size() == 3 && !isUndefined(sources[2])) {
            const Operand& chosen = sources[hasLane(warp.registers.predicate(sources[2]), lane) ? 0 : 1];
            return isUndefined(chosen) ? tagOf(warp, chosen, lane) : 0;
        }
        const std::uint32_t tag = tagOf(warp, *std::ranges::find_if(sources, isUndefined), lane);
        if (tag == 0)
            return 0;
        Birth birth = m_births[tag - 1];
        const auto defined = std::ranges::find_if_not(sources, isUndefined);
        if (handling == Handling::Ands || handling == Handling::Ors) {
            // That is also how a bit-field is set in a struct that has not been written.
            if ((defined != sources.end() && decides(warp, step, handling, *defined, lane)) ||
                (birth.kind == Birth::Kind::Unwritten && !birth.isComputed))
                return 0;
        } else if (handling == Handling::Copies) {
            // Pieces of a struct are packed, and only some of them are undefined.
            const bool isMixed = std::ranges::any_of(
                sources, [&](const Operand& each) { return each.bank == Bank::Registers && !isUndefined(each); });
            if (!isMixed && birth.kind == Birth::Kind::Unset &&
                !m_program.source.variablesByRegister.contains(static_cast<std::uint32_t>(birth.place)))
                m_births[tag - 1].place = step.operands[0].offset; // It may have a name there.
            return isMixed ? 0 : tag;
        }
        if (birth.isComputed)
            return tag;
        birth.isComputed = true;
        birth.site = birth.site != 0 ? birth.site : m_block.siteOf(warp, step, lane);
        return add(birth);
    }

    /// Whether one operand of `and` or `or` settles the result by itself.
    bool decides(const Warp& warp, const Instruction& step, Handling handling, const Operand& operand,
                 unsigned lane) const {
        if (m_program.opcodes[step.opcode].ends_with(".pred"))
            return hasLane(warp.registers.predicate(operand), lane) == (handling == Handling::Ors);
        return handling == Handling::Ands && (operand.isWide ? warp.registers.read<std::uint64_t>(operand)[lane]
                                                             : warp.registers.read<std::uint32_t>(operand)[lane]) == 0;
    }

    bool mayBeUnwritten(const Region& region) const {
        return m_readsUnwritten && region.writtenBytes && region.writtenBytes->startsUndefined() &&
               !region.writtenBytes->isComplete();
    }

    std::uint32_t tagAt(const Warp& warp, const Instruction& step, const Access& access, unsigned lane, unsigned start,
                        unsigned bytes) {
        const Region& region = access.region;
        const std::uint64_t offset = access.offsets[lane] + start;
        if (mayBeUnwritten(region) && !region.writtenBytes->isAnyWritten(offset, bytes) && isUsers(warp, step, lane))
            return add({Birth::Kind::Unwritten, false, m_block.siteOf(warp, step, lane), warp.threadOf(lane), offset,
                        &region, &step});
        const auto first = m_inMemory.find(region.data + offset);
        return first != m_inMemory.end() && m_inMemory.contains(region.data + offset + bytes - 1) ? first->second : 0;
    }

    void load(const Warp& warp, const Instruction& step, const Access& access) {
        const bool isPrinted = m_handlings[step.opcode] == Handling::Prints;
        const unsigned size = isPrinted ? access.bytes : step.elementBytes;
        for (unsigned element = 0; (isPrinted || step.effect == Effect::Loads) && element < access.bytes / size;
             ++element) {
            forEachLane(access.lanes, [&](unsigned lane) {
                const std::uint32_t tag = tagAt(warp, step, access, lane, element * size, size);
                if (isPrinted)
                    report(warp, step, lane, tag, "is printed");
                else
                    m_warps[warp.index].tags.set(step.operands[element], lane, tag);
            });
        }
    }

    void forget(const std::uint8_t* place, unsigned bytes) {
        for (unsigned byte = 0; byte < bytes; ++byte)
            m_inMemory.erase(place + byte);
    }

    void store(const Warp& warp, const Instruction& step, const Access& access) {
        const bool isGlobal = access.region.space == ptx::Space::Global;
        if (!isGlobal && !m_inMemory.empty())
            onVisit(warp, step, access);
        for (std::size_t element = 0; step.effect == Effect::Stores && element < step.operands.size(); ++element) {
            forEachLane(undefinedIn(warp, step, step.operands[element]) & access.lanes, [&](unsigned lane) {
                const std::uint32_t tag = tagOf(warp, step.operands[element], lane);
                for (unsigned byte = 0; tag != 0 && !isGlobal && byte < step.elementBytes; ++byte)
                    m_inMemory[access.region.data + access.offsets[lane] + element * step.elementBytes + byte] = tag;
                if (tag != 0 && isGlobal && (m_births[tag - 1].isComputed || isNamedVariable(m_births[tag - 1])))
                    report(warp, step, lane, tag, "is stored in " + access.region.name);
            });
        }
    }

    void update(const Warp& warp, const Instruction& step, const Access& access) {
        if (step.operands.size() != 3)
            return;
        forEachLane(access.lanes, [&](unsigned lane) {
            if (hasLane(undefinedIn(warp, step, step.operands[1]), lane))
                use(warp, step, step.operands[1], lane, "goes into an atomic");
            const std::uint32_t tag = tagAt(warp, step, access, lane, 0, access.bytes);
            if (m_handlings[step.opcode] != Handling::Replaces)
                report(warp, step, lane, tag, "is updated by an atomic");
        });
    }

    bool isNamedVariable(const Birth& birth) const {
        return birth.kind == Birth::Kind::Unset &&
               m_program.source.variablesByRegister.contains(static_cast<std::uint32_t>(birth.place));
    }

    void use(const Warp& warp, const Instruction& step, const Operand& operand, unsigned lane, const std::string& how) {
        // A library's function branches on whatever it is given, as sinf() does, even if its result is not used.
        if (step.hasOwnLine || step.effect != Effect::Jumps)
            report(warp, step, lane, tagOf(warp, operand, lane), how);
    }

    void report(const Warp& warp, const Instruction& step, unsigned lane, std::uint32_t tag,
                const std::string& how) const {
        if (tag == 0 || !isUsers(warp, step, lane))
            return;
        const Birth& birth = m_births[tag - 1];
        const Site used = m_block.siteOf(warp, step, lane);
        const Site site = birth.site != 0 ? birth.site : used;
        const FindingKind kind =
            birth.kind == Birth::Kind::Shuffled ? FindingKind::WarpMask : FindingKind::Uninitialized;
        m_block.report({kind, site, site != used ? used : 0, ThreadNumber{m_block.number(), birth.thread}}, [&] {
            const Launch& launch = m_block.launch();
            const std::string start = launch.describeThread(m_block.number(), birth.thread);
            const std::string effect =
                fmt::format("That {}{}.", how, site != used ? " on " + launch.describeSite(used, site) : "");
            if (birth.kind == Birth::Kind::Shuffled)
                return fmt::format("{} took a value from lane {}, which has exited, does not exist or is not in the "
                                   "mask. The value is undefined. {} Use it only where that lane takes part.",
                                   start, birth.place, effect);
            if (birth.kind == Birth::Kind::Unset) {
                const std::string name = isNamedVariable(birth)
                                             ? m_program.source
                                                   .variables[m_program.source.variablesByRegister.at(
                                                       static_cast<std::uint32_t>(birth.place))]
                                                   .name
                                             : "a variable";
                return fmt::format("{} used {}, which it had not set. {} A variable does not start as zero.", start,
                                   name, effect);
            }
            if (birth.space == ptx::Space::Local)
                return fmt::format("{} read a local variable, or an element of a local array, that it had not set. {}",
                                   start, effect);
            if (birth.space == ptx::Space::Shared)
                return fmt::format(
                    "{} read {}, which no thread had written. {} Shared memory does not start as zeros.", start,
                    describeElement(*birth.region, *birth.step, static_cast<std::int64_t>(birth.place)), effect);

            const bool isAtomic = birth.step->effect != Effect::Loads;
            return fmt::format("{} {} {}, which nothing had written.{} Memory from cudaMalloc does not start as zeros.",
                               start, pastTenseOf(isAtomic ? AccessKind::Atomic : AccessKind::Load),
                               describeElement(*birth.region, *birth.step, static_cast<std::int64_t>(birth.place)),
                               isAtomic ? "" : ' ' + effect);
        });
    }

    const Block& m_block;
    const Program& m_program;
    const SimulationPlan& m_plan;

    std::shared_ptr<UnwrittenReads> m_reads;
    std::vector<Handling> m_handlings; ///< For each opcode.
    std::vector<WarpTags> m_warps;
    std::vector<Birth> m_births;
    std::unordered_map<const std::uint8_t*, std::uint32_t>
        m_inMemory; ///< The tags of bytes of shared and local memory.
    bool m_isOn = false;
    /// A twin on a sample lacks what the other blocks write, so it goes by what the optimised build saw.
    bool m_readsUnwritten = false;
};

} // namespace

std::unique_ptr<Observer> makeUndefinedValueCheck(const Block& block, const SimulationPlan& plan,
                                                  std::shared_ptr<UnwrittenReads> reads) {
    return std::make_unique<UndefinedValueCheck>(block, plan, std::move(reads));
}

} // namespace kp::sim
