#include "core/sim/decode/program_builder.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/sim/decode/function_builder.h"
#include "core/sim/decode/source_description.h"
#include "core/sim/decode/streamlining.h"
#include "core/sim/exec/address_map.h"
#include "core/sim/instructions/control.h"

#include <algorithm>
#include <filesystem>

namespace kp::sim {
namespace {

constexpr std::uint32_t mostRegisterBytes = 256U << 20U;
constexpr std::uint64_t mostStackBytes = 1U << 20U;
constexpr std::uint64_t mostSharedBytes = 1U << 20U;
/// What a GPU reserves at the start of each block, and cooperative groups use for tiles of several warps.
constexpr std::uint32_t reservedSharedBytes = 1024;
/// Not 0, which is the null pointer.
constexpr std::uint32_t reservedSharedStart = 64;
/// The widest swizzle repeats after this many bytes.
constexpr std::uint32_t swizzlePeriod = 1024;

std::uint32_t bytesOfRegister(ptx::Type type) {
    if (type.kind == ptx::TypeKind::Predicate)
        return sizeof(LaneMask);
    return type.bits > 32 ? sizeof(Lanes<std::uint64_t>) : sizeof(Lanes<std::uint32_t>);
}

std::uint32_t alignedOffset(std::size_t offset, std::uint32_t bytes) {
    return static_cast<std::uint32_t>(alignedUp(offset, std::min(bytes, 64U)));
}

} // namespace

Program decodeProgram(LinkedModule& module, const std::string& symbol, const DecodeOptions& options) {
    ProgramBuilder builder(module, options, std::nullopt);
    Program program = builder.build(symbol);
    if (const auto offset = builder.betterDynamicOffset())
        return ProgramBuilder(module, options, offset).build(symbol);
    return program;
}

ProgramBuilder::ProgramBuilder(LinkedModule& module, const DecodeOptions& options,
                               std::optional<std::uint32_t> dynamicOffset)
    : m_module(module), m_options(options), m_sites(module.text(), options.userFiles), m_sharedEnd(reservedSharedBytes),
      m_dynamicOffset(dynamicOffset) {
    constant(1, {ptx::TypeKind::Predicate, 1});
    // A default Operand then reads inside the bank, whatever its width.
    m_constants.resize(sizeof(Lanes<std::uint64_t>));
}

Program ProgramBuilder::build(const std::string& symbol) {
    if (!functionNamed(symbol) || !m_functionTexts.front()->isEntry || !m_functionTexts.front()->hasBody)
        throw badInput("The PTX has no kernel {}.", quote(symbol));
    // Both lists grow as they are worked through: code names variables, and a variable can name functions.
    for (std::size_t function = 0, variable = 0;
         function < m_functionTexts.size() || variable < m_variableTexts.size();) {
        if (function == m_functionTexts.size()) {
            for (const ptx::Relocation& relocation : m_variableTexts[variable++]->relocations)
                placeNamed(relocation.symbol);
            continue;
        }
        const ptx::Function& text = *m_functionTexts[function];
        if (text.hasBody && text.isEntry == (function == 0)) {
            Function built = FunctionBuilder(*this, text, static_cast<std::uint32_t>(function)).build();
            m_program.functions[function] = std::move(built);
        }
        ++function;
    }
    if (const std::uint32_t due = dueDynamicOffset(); m_dynamicOffset.value_or(due) != due)
        m_betterDynamicOffset = due;
    markRecursion();
    sizeStack();
    for (const ptx::Variable* variable : m_variableTexts)
        describeVariable(variable->name);
    m_sites.giveSitesTo(m_program);
    if (m_options.returnLines && !m_options.userFiles.empty())
        markReturns();
    m_program.constants = ZeroedMemory(m_constants.size());
    std::copy(m_constants.begin(), m_constants.end(), m_program.constants.data());
    // The check of accumulators follows registers.
    if (m_options.isStreamlined && !(m_options.isChecked && m_program.hasWarpgroups))
        streamline(m_program, std::move(m_registers));
    return std::move(m_program);
}

Handler ProgramBuilder::handlerOf(Routine routine) const {
    return m_options.level == VectorLevel::Avx2 ? routine.avx2 : routine.portable;
}

std::uint32_t ProgramBuilder::opcodeOf(const ptx::Instruction& text) {
    const auto [known, isNew] = m_opcodes.try_emplace(text.spelling(), static_cast<std::uint32_t>(m_opcodes.size()));
    if (isNew)
        m_program.opcodes.push_back(known->first);
    return known->second;
}

Operand ProgramBuilder::newRegister(ptx::Type type) {
    const std::uint32_t bytes = bytesOfRegister(type);
    const std::uint32_t offset = alignedOffset(m_program.registerBytes, bytes);
    m_program.zeroedBytes = m_program.registerBytes = offset + bytes;
    m_registers.push_back({offset, bytes});
    if (m_program.registerBytes > mostRegisterBytes)
        throw badInput("The kernel's registers are over the simulator's limit of {} a warp.",
                       formatBytes(mostRegisterBytes));
    return {offset, Bank::Registers, type.bits > 32};
}

Operand ProgramBuilder::constant(std::uint64_t bits, ptx::Type type) {
    const std::uint32_t bytes = bytesOfRegister(type);
    if (type.kind == ptx::TypeKind::Predicate)
        bits = bits != 0 ? allLanes : 0;
    const auto [known, isNew] = m_knownConstants.try_emplace({bytes, bits});
    if (isNew) {
        known->second = {alignedOffset(m_constants.size(), bytes), Bank::Constants, type.bits > 32};
        m_constants.resize(known->second.offset + bytes);
        const std::size_t slotBytes = known->second.isWide ? 8 : 4;
        for (std::size_t at = known->second.offset; at < m_constants.size(); at += slotBytes)
            std::memcpy(&m_constants[at], &bits, slotBytes);
    }
    return known->second;
}

std::optional<Operand> ProgramBuilder::specialRegister(std::string_view name) {
    if (name.starts_with("%reserved_smem_offset_") && (name.ends_with("_0") || name.ends_with("_1"))) {
        const Placed reserved = placeShared({"reserved shared memory", SharedArray::Kind::Reserved,
                                             reservedSharedBytes - reservedSharedStart, reservedSharedStart},
                                            1);
        return constant(reserved.address, {});
    }
    const auto special = SpecialRegister::named(name);
    if (!special)
        return std::nullopt;
    auto& specialRegisters = m_program.prologue(Variation::Any).specialRegisters;
    for (const auto& [known, operand] : specialRegisters) {
        if (known == *special)
            return operand;
    }
    return specialRegisters.emplace_back(*special, newRegister({})).second;
}

std::optional<Placed> ProgramBuilder::placeNamed(const std::string& name) {
    if (const ptx::Variable* variable = m_module.variableNamed(name);
        variable != nullptr && (variable->space == ptx::Space::Shared || LinkedModule::isDefined(*variable)))
        return place(*variable);
    const auto function = functionNamed(name);
    if (!function)
        return std::nullopt;
    m_pointedTo.push_back(*function);
    const DeviceAddress address = m_module.addressOf(*m_functionTexts[*function]);
    m_program.functionsByAddress[address] = *function;
    return Placed{ptx::Space::Global, address};
}

/// It is as well or as badly aligned as on a GPU, where it follows the static arrays at once.
std::uint32_t ProgramBuilder::dueDynamicOffset() const {
    return static_cast<std::uint32_t>(alignedUp(m_sharedEnd, std::max(m_dynamicAlignment, swizzlePeriod)) +
                                      alignedUp(m_packedSharedBytes, m_dynamicAlignment) % swizzlePeriod);
}

/// Every extern array starts at the block's dynamic shared memory.
Placed ProgramBuilder::placeShared(SharedArray array, std::uint32_t alignment) {
    std::vector<SharedArray>& arrays = m_program.sharedArrays;
    const auto same = std::find_if(arrays.begin(), arrays.end(), [&](const SharedArray& other) {
        return other.kind == array.kind && array.kind != SharedArray::Kind::Static;
    });
    const auto index = static_cast<std::size_t>(same - arrays.begin());
    if (index == addresses::mostSharedArrays)
        throw badInput("The kernel has more shared variables than the simulator's limit of {}.", index);
    alignment = std::clamp<std::uint32_t>(alignment, 1, mostSharedBytes);
    if (array.kind == SharedArray::Kind::Static) {
        // Where ptxas puts an array is not known, so one that could hold a swizzled tile gets the benefit of the doubt.
        const std::uint32_t safe = array.bytes >= swizzlePeriod / 4 ? swizzlePeriod : addresses::sharedArrayGap;
        array.offset = static_cast<std::uint32_t>(alignedUp(m_sharedEnd, std::max(alignment, safe)));
        m_sharedEnd = array.offset + array.bytes + addresses::sharedArrayGap;
        m_packedSharedBytes = static_cast<std::uint32_t>(alignedUp(m_packedSharedBytes, alignment)) + array.bytes;
    } else if (array.kind == SharedArray::Kind::Dynamic) {
        m_dynamicAlignment = std::max(m_dynamicAlignment, alignment);
        m_dynamicOffset = array.offset = m_dynamicOffset.value_or(dueDynamicOffset());
    }
    if (same == arrays.end())
        arrays.push_back(std::move(array));
    return {ptx::Space::Shared, arrays[index].offset, addresses::tagOfSharedArray(index)};
}

Placed ProgramBuilder::place(const ptx::Variable& variable) {
    if (const auto known = m_placed.find(&variable); known != m_placed.end())
        return known->second;
    if (variable.space == ptx::Space::Shared) {
        const auto kind = variable.isExternal ? SharedArray::Kind::Dynamic : SharedArray::Kind::Static;
        const auto bytes = static_cast<std::uint32_t>(std::min(variable.bytes, mostSharedBytes));
        return m_placed[&variable] = placeShared({sourceNameOf(variable.name), kind, bytes}, variable.alignment);
    }
    m_variableTexts.push_back(&variable);
    return m_placed[&variable] = {variable.space, m_module.addressOf(variable)};
}

std::optional<Placed> ProgramBuilder::placeOf(const std::string& name) const {
    const auto known = m_placed.find(m_module.variableNamed(name));
    return known != m_placed.end() ? std::optional(known->second) : std::nullopt;
}

std::optional<DebugFunction> ProgramBuilder::debugInfoOf(const ptx::Function& function) {
    if (!m_options.describesSource)
        return std::nullopt;
    // The linker gives a second function of one name a suffix.
    return m_module.debugInfo(function.debugUnit).function(function.name.substr(0, function.name.find('.')));
}

std::optional<std::uint32_t> ProgramBuilder::describeVariable(const std::string& name) {
    const std::optional<Placed> placed = m_options.describesSource ? placeOf(name) : std::nullopt;
    if (!placed)
        return std::nullopt;
    const auto [known, isNew] = m_describedVariables.try_emplace(name);
    for (std::size_t unit = 0; isNew && !known->second && unit < m_module.text().debugUnits.size(); ++unit) {
        if (auto variable = m_module.debugInfo(unit).variable(name))
            known->second = addPlacedVariable(m_program.source, std::move(*variable), *placed);
    }
    return known->second;
}

std::optional<std::uint32_t> ProgramBuilder::functionNamed(const std::string& name) {
    const ptx::Function* text = m_module.functionNamed(name);
    if (text == nullptr)
        return std::nullopt;
    const auto [known, isNew] = m_functionIndices.try_emplace(text, static_cast<std::uint32_t>(m_functionTexts.size()));
    if (isNew) {
        m_functionTexts.push_back(text);
        m_program.functions.push_back({.name = name});
    }
    return known->second;
}

void ProgramBuilder::noteCall(std::uint32_t caller, std::optional<std::uint32_t> callee) {
    m_calls.emplace_back(caller, callee);
    if (!callee && !std::exchange(m_callsThroughPointers, true)) {
        for (const std::string& name : m_module.functionsWithAddressTaken())
            placeNamed(name);
    }
}

/// A return from any of the user's functions counts, since the kernel's body may lie in one.
void ProgramBuilder::markReturns() {
    const std::string source = std::filesystem::path(m_options.userFiles.front()).lexically_normal().string();
    const std::span<const int> lines = *m_options.returnLines;
    const Handler jump = handlerOf(jumpRoutine());
    for (Instruction& step : m_program.code) {
        const SourceLine& place = m_program.sites[step.site];
        const bool isJump = step.isCounted && !step.borrowsSite && step.handler == jump && step.guard == Operand();
        step.mayBeReturn =
            step.mayBeReturn ||
            (isJump && (place.file != source || std::binary_search(lines.begin(), lines.end(), place.line)));
    }
    m_program.knowsReturns = true;
}

/// Functions that call nothing are struck off, then those that call only such, and so on. The rest lead to a cycle.
void ProgramBuilder::markRecursion() {
    const auto anyPointer = static_cast<std::uint32_t>(m_program.functions.size());
    std::vector<std::vector<std::uint32_t>> callers(anyPointer + 1);
    std::vector<std::size_t> calleesLeft(anyPointer + 1);
    const auto link = [&](std::uint32_t caller, std::uint32_t callee) {
        callers[callee].push_back(caller);
        ++calleesLeft[caller];
    };
    for (const auto& [caller, callee] : m_calls)
        link(caller, callee.value_or(anyPointer));
    for (const std::uint32_t callee : m_pointedTo)
        link(anyPointer, callee);

    std::vector<std::uint32_t> struck;
    for (std::uint32_t function = 0; function <= anyPointer; ++function) {
        if (calleesLeft[function] == 0)
            struck.push_back(function);
    }
    for (std::size_t next = 0; next < struck.size(); ++next) {
        for (const std::uint32_t caller : callers[struck[next]]) {
            if (--calleesLeft[caller] == 0)
                struck.push_back(caller);
        }
    }
    for (std::uint32_t function = 1; function < anyPointer; ++function)
        m_program.functions[function].mayRecur = calleesLeft[function] != 0;
}

void ProgramBuilder::sizeStack() {
    std::uint64_t bytes = 0;
    bool hasRecurringFrame = false;
    for (const Function& function : m_program.functions) {
        bytes += function.frameBytes > 0 ? function.frameBytes + function.frameAlignment : 0;
        hasRecurringFrame = hasRecurringFrame || (function.mayRecur && function.frameBytes > 0);
    }
    bytes += hasRecurringFrame ? limits::simulatorStackBytes : 0;
    m_program.stackBytes = static_cast<std::uint32_t>(alignedUp(std::min(bytes, mostStackBytes), 32));
}

} // namespace kp::sim
