#include "core/sim/exec/transfer.h"
#include "core/sim/instructions/fragment.h"

/// wmma. A load's or store's operands are the stride and then the fragment's registers.
namespace kp::sim {
namespace {

struct TransferForm {
    std::uint8_t shape;
    Role role;
    NumberType number;
    bool isRowMajor;
};

/// A fragment's matrix as memory has it: in strips, which are its rows or its columns, here without gaps between them.
class StoredMatrix {
public:
    explicit StoredMatrix(const TransferForm& form)
        : m_fragment(shapes[form.shape], form.role, form.number), m_width(widthOf(form.number)),
          m_hasLinesAsStrips(form.isRowMajor == m_fragment.hasRowsAsLines()),
          m_strips(m_hasLinesAsStrips ? m_fragment.lines() : m_fragment.length()),
          m_stripLength(m_hasLinesAsStrips ? m_fragment.length() : m_fragment.lines()) {}

    const MatrixFragment& fragment() const { return m_fragment; }
    unsigned stripLength() const { return m_stripLength; }
    bool isSupported() const {
        return m_fragment.hasWholeTiles() && m_strips * stripBytes() <= capacity && stripBytes() % 4 == 0;
    }

    void load(Warp& warp, const Instruction& step) {
        forEachRequest(warp, step, [&](const Request& request) {
            LaneData data;
            loadLanes(warp, step, request.transfer, request.addresses, data);
            const unsigned bytes = request.transfer.bytes;
            forEachLane(request.transfer.lanes, [&](unsigned lane) {
                std::memcpy(&m_bytes[request.offsets[lane]], &data[lane * bytes], bytes);
            });
        });
        Elements elements;
        forEachElement([&](unsigned index, unsigned bit) {
            elements[index] = (loadRaw<std::uint64_t>(&m_bytes[bit / 8]) >> (bit % 8)) & lowBits(m_width);
        });
        m_fragment.write(warp, std::span(step.operands).subspan(1), elements);
    }

    /// For sums, whose elements are whole bytes.
    void store(Warp& warp, const Instruction& step) {
        Elements elements;
        m_fragment.read(warp, std::span(step.operands).subspan(1), elements);
        forEachElement(
            [&](unsigned index, unsigned bit) { std::memcpy(&m_bytes[bit / 8], &elements[index], m_width / 8); });
        forEachRequest(warp, step, [&](const Request& request) {
            LaneData data;
            const unsigned bytes = request.transfer.bytes;
            forEachLane(request.transfer.lanes, [&](unsigned lane) {
                std::memcpy(&data[lane * bytes], &m_bytes[request.offsets[lane]], bytes);
            });
            storeLanes(warp, step, request.transfer, request.addresses, data);
        });
    }

private:
    static constexpr unsigned capacity = 1024;

    struct Request {
        Transfer transfer;
        Lanes<std::uint64_t> addresses;
        Lanes<unsigned> offsets; ///< In m_bytes.
    };

    unsigned stripBytes() const { return m_stripLength * m_width / 8; }

    /// As on the hardware, a request covers eight strips, with four lanes side by side in each.
    template <typename Visit>
    void forEachRequest(const Warp& warp, const Instruction& step, const Visit& visit) const {
        const Lanes<std::uint64_t> starts = addressesOf(warp, step);
        const Lanes<std::int32_t>& strides = warp.registers.read<std::int32_t>(step.operands[0]);
        const unsigned bytes = std::max((m_hasLinesAsStrips ? m_fragment.run() : 1) * m_width / 8, 4U);
        for (unsigned firstStrip = 0; firstStrip < m_strips; firstStrip += 8) {
            for (unsigned firstByte = 0; firstByte < stripBytes(); firstByte += 4 * bytes) {
                Request request{{step.address.space, 0, bytes}};
                forEachLane(warp.active, [&](unsigned lane) {
                    const unsigned strip = firstStrip + lane / 4;
                    const unsigned byte = firstByte + lane % 4 * bytes;
                    if (strip >= m_strips || byte >= stripBytes())
                        return;
                    const std::int64_t stripStart = std::int64_t{strides[lane]} * strip * m_width / 8;
                    request.transfer.lanes |= laneBit(lane);
                    request.addresses[lane] = starts[lane] + static_cast<std::uint64_t>(stripStart) + byte;
                    request.offsets[lane] = strip * stripBytes() + byte;
                });
                if (request.transfer.lanes != 0)
                    visit(request);
            }
        }
    }

    /// Gives each element's index among the fragment's, and its first bit here.
    template <typename Visit>
    void forEachElement(const Visit& visit) const {
        for (unsigned strip = 0; strip < m_strips; ++strip) {
            for (unsigned place = 0; place < m_stripLength; ++place) {
                const unsigned stored = strip * m_stripLength + place;
                visit(m_hasLinesAsStrips ? stored : place * m_strips + strip, stored * m_width);
            }
        }
    }

    MatrixFragment m_fragment;
    unsigned m_width;
    bool m_hasLinesAsStrips;
    unsigned m_strips;
    unsigned m_stripLength;
    /// With room to read a whole word at the last element.
    std::array<std::uint8_t, capacity + sizeof(std::uint64_t)> m_bytes{};
};

void loadFragment(Warp& warp, const Instruction& step) {
    StoredMatrix(unpackMode<TransferForm>(step.mode)).load(warp, step);
}

void storeFragment(Warp& warp, const Instruction& step) {
    StoredMatrix(unpackMode<TransferForm>(step.mode)).store(warp, step);
}

void decodeTransfer(Decoder& decoder, bool stores) {
    const Role role = stores ? Role::Sum : static_cast<Role>(decoder.takeOneOf({"a", "b", "c"}));
    const TransferForm form{takeShape(decoder), role, takeElementType(decoder), takeIsRowMajor(decoder)};
    const StoredMatrix matrix(form);
    refuseUnless(matrix.isSupported() && decoder.operandCount() <= 3 && (!stores || decoder.accept("d")));
    refuseUnless(role != Role::Sum || widthOf(form.number) >= 16);

    const Address address = decoder.address(decoder.operand(stores ? 0 : 1), takeMatrixSpace(decoder));
    std::vector<Operand> operands{decoder.operandCount() == 3 ? decoder.source(decoder.operand(2), b32Type)
                                                              : decoder.constant(matrix.stripLength(), b32Type)};
    const unsigned count = declaredWmmaRegisters(matrix.fragment(), role);
    if (stores)
        matrix.fragment().decodeSources(decoder, 1, count, operands);
    else
        matrix.fragment().decodeDestinations(decoder, count, operands);
    decoder.emit(plain(stores ? storeFragment : loadFragment), std::move(operands), packMode(form)).address = address;
}

void decodeWarpMatrix(Decoder& decoder) {
    takeWarpwide(decoder);
    if (decoder.accept("mma"))
        decodeProduct(decoder, Interface::Wmma);
    else
        decodeTransfer(decoder, decoder.takeOneOf({"load", "store"}) == 1);
}

} // namespace

Opcodes warpMatrixOpcodes() {
    return {{"wmma", Domain::Any, decodeWarpMatrix}};
}

} // namespace kp::sim
