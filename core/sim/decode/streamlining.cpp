#include "core/sim/decode/streamlining.h"

#include "core/sim/decode/write_origins.h"
#include <set>

namespace kp::sim {
namespace {

void skipHoistedStep(Warp& /*warp*/, const Instruction& /*step*/) {}

bool isStraight(const Instruction& step) {
    return step.effect != Effect::Unknown && step.effect != Effect::Jumps && step.guard == Operand();
}

class Streamliner {
public:
    Streamliner(Program& program, const RegisterUses& uses)
        : m_program(program), m_uses(uses), m_variations(uses.all().size(), Variation::Any),
          m_places(uses.all().size()) {}

    void run() {
        hoistSpecialRegisters();
        for (Instruction& step : m_program.code)
            hoist(step);
        for (std::uint32_t start = 0; start < m_program.code.size();)
            start += std::max(formRun(start), 1U);
        placeTheRest();
        relocateAll();
    }

private:
    struct Place {
        Bank bank = Bank::Registers;
        std::uint32_t offset = 0;
    };

    void hoistSpecialRegisters() {
        for (const auto& [special, operand] : std::exchange(m_program.prologue(Variation::Any).specialRegisters, {})) {
            m_variations[m_uses.indexOf(operand)] = special.variation();
            m_program.prologue(special.variation()).specialRegisters.emplace_back(special, operand);
        }
    }

    void hoist(Instruction& step) {
        if (step.effect != Effect::Computes || !isStraight(step))
            return;
        if (const RegisterUse& result = m_uses[step.operands[0]]; result.writers.size() != 1 || result.needsZero())
            return;
        Variation variation = Variation::None;
        for (const Operand& source : std::span(step.operands).subspan(1)) {
            if (source.bank == Bank::Registers)
                variation = variation | m_variations[m_uses.indexOf(source)];
        }
        if (variation == Variation::Any)
            return;
        m_variations[m_uses.indexOf(step.operands[0])] = variation;
        m_program.prologue(variation).steps.push_back(step);
        step.handler = skipHoistedStep;
        step.partialHandler = nullptr;
    }

    /// Gives its length.
    std::uint32_t formRun(std::uint32_t start) {
        std::vector<Instruction>& code = m_program.code;
        std::uint32_t end = start;
        while (end < code.size() && isStraight(code[end]) && (end == start || !m_uses.isJumpedTo(end)))
            ++end;
        const auto first = static_cast<std::uint32_t>(m_program.straightSteps.size());
        for (std::uint32_t index = start; index < end; ++index) {
            if (code[index].handler == skipHoistedStep)
                continue;
            m_program.straightSteps.push_back(&code[index]);
            shareScratch(index, end);
        }
        code[start].run = {end - start, first, static_cast<std::uint32_t>(m_program.straightSteps.size())};
        return end - start;
    }

    void shareScratch(std::uint32_t index, std::uint32_t runEnd) {
        const Instruction& step = m_program.code[index];
        for (const Operand& result : resultsOf(step)) {
            const RegisterUse& use = m_uses[result];
            std::optional<Place>& place = m_places[m_uses.indexOf(result)];
            if (place || use.firstStep != index || use.lastStep >= runEnd || use.needsZero() || use.isPredicate())
                continue;
            std::set<std::uint32_t>& spare = m_spareScratch[use.bytes];
            place = {Bank::Scratch,
                     spare.empty() ? take(m_program.scratchBytes, use) : spare.extract(spare.begin()).value()};
        }
        forEachRegister(step, [&](const Operand& operand) {
            const RegisterUse& use = m_uses[operand];
            if (const std::optional<Place>& place = m_places[m_uses.indexOf(operand)]; place && use.lastStep == index)
                m_spareScratch[use.bytes].insert(place->offset);
        });
    }

    static std::uint32_t take(std::uint32_t& bankBytes, const RegisterUse& use) {
        const auto offset = static_cast<std::uint32_t>(alignedUp(bankBytes, std::min(use.bytes, 64U)));
        bankBytes = offset + use.bytes;
        return offset;
    }

    /// Each group keeps its order, so the words of a parameter stay together.
    void placeTheRest() {
        const auto placeGroup = [&](bool areZeroed, bool arePredicates) {
            for (std::size_t index = 0; index < m_places.size(); ++index) {
                const RegisterUse& use = m_uses.all()[index];
                const Variation variation = m_variations[index];
                if (m_places[index] || use.isPredicate() != arePredicates ||
                    (variation == Variation::Any && use.needsZero()) != areZeroed)
                    continue;
                m_places[index] = variation == Variation::None || variation == Variation::ByBlock
                                      ? Place{Bank::Uniform, take(m_program.uniformBytes, use)}
                                      : Place{Bank::Registers, take(m_program.registerBytes, use)};
            }
        };
        m_program.registerBytes = 0;
        placeGroup(true, false);
        placeGroup(true, true);
        m_program.zeroedBytes = m_program.registerBytes;
        placeGroup(false, true);
        placeGroup(false, false);
    }

    Place placeOf(const Operand& operand) const { return m_places[m_uses.indexOf(operand)].value(); }

    void relocateAll() {
        const auto relocate = [&](Operand& operand) {
            const Place place = placeOf(operand);
            operand.bank = place.bank;
            operand.offset = place.offset;
        };
        for (Instruction& step : m_program.code) {
            forEachRegister(step, relocate);
            if (step.partialHandler != nullptr && step.operands[0].bank == Bank::Scratch)
                step.partialHandler = nullptr;
        }
        for (Prologue& prologue : m_program.prologues) {
            for (Instruction& step : prologue.steps)
                forEachRegister(step, relocate);
            for (auto& [special, operand] : prologue.specialRegisters)
                relocate(operand);
        }
        forEachParameter(m_program, [&](ParameterSlots& slots) { slots.offset = placeOf(slots.word(0)).offset; });
        for (Function& function : m_program.functions) {
            if (function.isDefined)
                relocate(function.framePointer);
            for (std::vector<Operand>* saved : {&function.values, &function.predicates}) {
                std::ranges::for_each(*saved, relocate);
                std::erase_if(*saved, [](const Operand& operand) { return operand.bank != Bank::Registers; });
            }
            function.registers.clear();
        }
    }

    Program& m_program;
    const RegisterUses& m_uses;
    // These two are for each register.
    std::vector<Variation> m_variations;
    std::vector<std::optional<Place>> m_places;
    std::map<std::uint32_t, std::set<std::uint32_t>> m_spareScratch; ///< The offsets, by size.
};

} // namespace

void streamline(Program& program, std::vector<RegisterUse> registers) {
    const RegisterUses uses(program, std::move(registers));
    program.writeOrigins = findWriteOrigins(program, uses);
    Streamliner(program, uses).run();
}

} // namespace kp::sim
