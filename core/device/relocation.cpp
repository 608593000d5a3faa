#include "core/device/relocation.h"

#include <algorithm>

namespace kp {
namespace {

constexpr std::uint64_t pointerBytes = sizeof(DeviceAddress);

} // namespace

std::vector<bool> pointerWordsOf(const ElementType& element) {
    if (element.size == 1 || element.size % pointerBytes != 0)
        return std::vector<bool>(1, element.size == 1);
    std::vector<bool> words(element.size / pointerBytes, true);
    for (const Lane& lane : element.lanes) {
        if (sizeOf(lane.scalar) == pointerBytes && !isFloating(lane.scalar))
            continue;
        words.at(lane.offset / pointerBytes) = false;
        words.at((lane.offset + sizeOf(lane.scalar) - 1) / pointerBytes) = false;
    }
    return words;
}

Relocation::Relocation(std::span<const BufferSpec> buffers, std::span<const DeviceAddress> addresses) {
    for (std::size_t index = 0; index < buffers.size(); ++index) {
        if (const BufferSpec& buffer = buffers[index]; buffer.storedAddress != 0) {
            m_toDevice[buffer.storedAddress] = {buffer.bytes(), addresses[index]};
            m_toStored[addresses[index]] = {buffer.bytes(), buffer.storedAddress};
        }
    }
}

void Relocation::apply(const Moves& moves, const ElementType& element, std::uint64_t firstWord,
                       std::span<std::uint8_t> contents) {
    const std::vector<bool> canBePointer = pointerWordsOf(element);
    for (std::uint64_t word = 0; word < contents.size() / pointerBytes; ++word) {
        if (!canBePointer[(firstWord + word) % canBePointer.size()])
            continue;
        std::uint8_t* place = &contents[word * pointerBytes];
        const auto address = loadRaw<DeviceAddress>(place);
        if (const auto move = findRangeNear(moves, address, pointerMargin); move != moves.end())
            storeRaw(place, address - move->first + move->second.to);
    }
}

void Relocation::toDevice(const BufferSpec& buffer, std::span<std::uint8_t> contents) const {
    if (buffer.holdsPointers)
        apply(m_toDevice, buffer.element, 0, contents);
}

void Relocation::readStored(const BufferSpec& buffer, const ByteReader& source, std::uint64_t offset,
                            std::span<std::uint8_t> target) const {
    // The source refuses what is out of range.
    if (!buffer.holdsPointers || offset > buffer.bytes() || target.size() > buffer.bytes() - offset)
        return source(offset, target);
    const std::uint64_t start = offset / pointerBytes * pointerBytes;
    const std::uint64_t end = (offset + target.size() + pointerBytes - 1) / pointerBytes * pointerBytes;
    Bytes words(std::min(end, buffer.bytes()) - start);
    source(start, words);
    apply(m_toStored, buffer.element, start / pointerBytes, words);
    std::copy_n(words.data() + (offset - start), target.size(), target.data());
}

} // namespace kp
