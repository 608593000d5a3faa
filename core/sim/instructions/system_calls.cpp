#include "core/sim/instructions/system_calls.h"

#include "core/base/limits.h"
#include "core/sim/exec/placement.h"
#include "core/sim/exec/printf_format.h"

namespace kp::sim {
namespace {

/// One thread's view of memory, for the text and arguments that a call points to.
class LaneReader : public PrintfSource {
public:
    LaneReader(Warp& warp, const Instruction& step, unsigned lane) : m_warp(warp), m_step(step), m_lane(lane) {}

    /// Two of the step's operands make an address.
    std::uint64_t pointerAt(std::size_t operand) const {
        return wordAt(operand) | std::uint64_t{wordAt(operand + 1)} << 32U;
    }
    std::uint32_t wordAt(std::size_t operand) const {
        return m_warp.registers.read<std::uint32_t>(m_step.operands[operand])[m_lane];
    }
    void startArguments(std::uint64_t address) { m_nextArgument = address; }

    std::uint64_t nextArgument(unsigned bytes) override {
        m_nextArgument = alignedUp(m_nextArgument, bytes) + bytes;
        return read(m_nextArgument - bytes, bytes);
    }

    std::string textAt(std::uint64_t address, std::size_t longest) override {
        const Window window = windowAt(m_warp, ptx::Space::Generic, address);
        // A literal is read at once; anything else goes past the checks, byte by byte.
        if (window.region != nullptr && window.region->space != ptx::Space::Local &&
            address - window.origin < window.region->bytes) {
            const std::string_view rest =
                asText({window.region->data, window.region->bytes}).substr(address - window.origin, longest);
            if (const auto end = rest.find('\0'); end != std::string_view::npos)
                return std::string(rest.substr(0, end));
        }
        std::string text;
        for (char next = 0; text.size() < longest && (next = static_cast<char>(read(address + text.size(), 1))) != 0;)
            text += next;
        return text;
    }

private:
    std::uint64_t read(std::uint64_t address, unsigned bytes) {
        Lanes<std::uint64_t> addresses{};
        addresses[m_lane] = address;
        LaneData data;
        loadLanes(m_warp, m_step, {ptx::Space::Generic, laneBit(m_lane), bytes}, addresses, data);
        std::uint64_t value = 0;
        std::memcpy(&value, &data[std::size_t{m_lane} * bytes], bytes);
        return value;
    }

    Warp& m_warp;
    const Instruction& m_step;
    unsigned m_lane;
    std::uint64_t m_nextArgument = 0;
};

/// Operands: the result, the format's address, the arguments' address.
void print(Warp& warp, const Instruction& step) {
    PrintedText& output = warp.block->launch().output;
    std::string text;
    Lanes<std::int32_t> results{};
    forEachLane(warp.active, [&](unsigned lane) {
        LaneReader reader(warp, step, lane);
        reader.startArguments(reader.pointerAt(3));
        const std::uint64_t format = reader.pointerAt(1);
        const std::size_t start = text.size();
        results[lane] = format == 0 ? -1 : formatPrintf(reader.textAt(format, limits::printfBytes), reader, text);
        warp.block->announce(&Observer::onPrint, warp, lane, std::string_view(text).substr(start));
    });
    output.append(warp.block->number(), text);
    warp.registers.write(step.operands[0], warp.active, results);
}

/// Operands: the addresses of the claim and of the file's name, the line, the address of the function's name.
void failAssert(Warp& warp, const Instruction& step) {
    constexpr std::size_t longestText = 2000;
    Block& block = *warp.block;
    const Geometry& geometry = block.launch().geometry;
    const Dim3 place = block.launch().indexOf(block.number());
    forEachLane(warp.active, [&](unsigned lane) {
        LaneReader reader(warp, step, lane);
        const std::string claim = reader.textAt(reader.pointerAt(0), longestText);
        const Dim3 thread = coordinatesOf(warp.threadOf(lane), geometry.block);
        block.launch().assertOutput.append(
            block.number(), fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                                        reader.textAt(reader.pointerAt(2), longestText), reader.wordAt(4),
                                        reader.textAt(reader.pointerAt(5), longestText), place.x, place.y, place.z,
                                        thread.x, thread.y, thread.z, claim));
        block.fail(warp, block.keyOf(FindingKind::Assert, warp, step, lane),
                   fmt::format("Assertion `{}` failed in {}.", claim, block.describeThread(warp, lane)));
    });
}

/// The registers of the first arguments, which must have these numbers of words.
std::vector<Operand> wordsOf(std::span<const ParameterSlots> arguments, std::initializer_list<std::uint32_t> sizes) {
    std::vector<Operand> words;
    for (const std::uint32_t size : sizes) {
        if (arguments.empty() || arguments.front().words != size)
            Decoder::refuse();
        for (std::uint32_t word = 0; word < size; ++word)
            words.push_back(arguments.front().word(word));
        arguments = arguments.subspan(1);
    }
    return words;
}

} // namespace

bool emitSystemCall(Decoder& decoder, std::string_view name, const CallSite& call) {
    if (name == "vprintf") {
        std::vector<Operand> operands = wordsOf(call.arguments, {2, 2});
        operands.insert(operands.begin(), call.results.empty() ? decoder.temporary(b32Type) : call.results[0].word(0));
        decoder.emit(plain(print), std::move(operands));
        return true;
    }
    if (name == "__assertfail") {
        decoder.emit(plain(failAssert), wordsOf(call.arguments, {2, 2, 1, 2}));
        return true;
    }
    return emitRuntimeCall(decoder, name, call);
}

} // namespace kp::sim
