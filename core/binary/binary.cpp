#include "core/binary/binary.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/binary/cubin.h"
#include "core/binary/fatbin.h"
#include "core/binary/ptx_file.h"

#include <algorithm>
#include <unordered_set>

namespace kp {
namespace {

BinaryFormat requiredFormatOf(ByteView file) {
    if (const auto format = binaryFormatOf(file))
        return *format;
    throw badInput("The file is {}.", file.empty() ? "empty" : "not a CUBIN, PTX or fatbin");
}

bool isCubinMember(ByteView member) {
    if (!startsAsCubin(member) && !startsAsPtx(asText(member)))
        throw badInput("A member of the fatbin is neither a CUBIN nor PTX.");
    return startsAsCubin(member);
}

BinarySummary summarizeFatbin(ByteView file) {
    BinarySummary whole{.format = BinaryFormat::Fatbin};
    std::vector<std::string> targets;
    std::unordered_set<std::string> known;
    forEachFatbinMember(file, [&](ByteView member) {
        BinarySummary part = isCubinMember(member) ? summarizeCubin(member) : summarizePtx(asText(member));
        if (std::find(targets.begin(), targets.end(), part.target) == targets.end())
            targets.push_back(part.target);
        for (std::string& symbol : part.symbols) {
            if (known.insert(symbol).second)
                whole.symbols.push_back(std::move(symbol));
        }
        whole.registers = std::max(whole.registers, part.registers);
    });
    whole.target = join(targets, ", ");
    return whole;
}

} // namespace

std::optional<BinaryFormat> binaryFormatOf(ByteView start) {
    if (startsAsCubin(start))
        return BinaryFormat::Cubin;
    if (startsAsFatbin(start))
        return BinaryFormat::Fatbin;
    return startsAsPtx(asText(start)) ? std::optional(BinaryFormat::Ptx) : std::nullopt;
}

BinarySummary summarizeBinary(ByteView file) {
    const BinaryFormat format = requiredFormatOf(file);
    if (format == BinaryFormat::Fatbin)
        return summarizeFatbin(file);
    return format == BinaryFormat::Cubin ? summarizeCubin(file) : summarizePtx(asText(file));
}

std::vector<BinaryImage> readBinary(ByteView file) {
    std::vector<BinaryImage> images;
    const auto add = [&](ByteView image) {
        images.push_back(isCubinMember(image) ? readCubin(image) : readPtx(asText(image)));
    };
    if (requiredFormatOf(file) == BinaryFormat::Fatbin)
        forEachFatbinMember(file, add);
    else
        add(file);
    if (images.empty())
        throw badInput("The fatbin holds no CUBIN and no PTX.");
    return images;
}

} // namespace kp
