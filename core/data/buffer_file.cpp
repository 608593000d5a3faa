#include "core/data/buffer_file.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/data/files/csv_writer.h"
#include "core/data/files/png_writer.h"
#include "core/data/generator.h"

#include <algorithm>

namespace kp {
namespace {

bool endsIn(const fs::path& file, std::string_view ending) {
    return toLower(file.extension().native()) == ending;
}

std::string npyCode(Scalar scalar) {
    if (scalar == Scalar::Bool)
        return "'|b1'";
    const std::size_t size = isKnownToNumPy(scalar) ? sizeOf(scalar) : sizeof(float);
    return fmt::format("'{}{}{}'", size == 1 ? '|' : '<',
                       isFloating(scalar) ? 'f' : (isSignedInteger(scalar) ? 'i' : 'u'), size);
}

Bytes npyHeader(const BufferSpec& spec) {
    const std::vector<Lane>& lanes = spec.element.lanes;
    std::vector<std::uint64_t> shape = spec.shape;
    std::string type = npyCode(lanes.front().scalar);
    if (!spec.element.isUniform() && !spec.element.isMinifloats()) {
        std::vector<std::string> fields;
        fields.reserve(lanes.size());
        for (const Lane& lane : lanes)
            fields.push_back(fmt::format("('{}', {})", lane.name, npyCode(lane.scalar)));
        type = fmt::format("[{}]", join(fields, ", "));
    } else if (lanes.size() > 1) {
        shape.push_back(lanes.size());
    }
    std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", type,
                                   fmt::join(shape, ", "), shape.size() == 1 ? "," : "");

    // Version 1 is what every reader knows; version 3 allows a long header and UTF-8 names.
    const bool fitsVersion1 = text.size() < 65000 && std::all_of(text.begin(), text.end(), [](char each) {
                                  return static_cast<unsigned char>(each) < 0x80;
                              });
    const std::size_t preambleBytes = fitsVersion1 ? 10 : 12;
    constexpr std::size_t alignment = 64;
    text.append(alignment - 1 - (preambleBytes + text.size()) % alignment, ' ').append("\n");

    Bytes header{0x93, 'N', 'U', 'M', 'P', 'Y', static_cast<std::uint8_t>(fitsVersion1 ? 1 : 3), 0};
    appendRaw(header, static_cast<std::uint32_t>(text.size()));
    header.resize(preambleBytes);
    header.insert(header.end(), text.begin(), text.end());
    return header;
}

Bytes toNpyLayout(const ElementType& element, Bytes elements) {
    if (element.isUniform() && isKnownToNumPy(element.lanes.front().scalar))
        return elements;
    Bytes packed;
    for (std::size_t start = 0; start < elements.size(); start += element.size) {
        for (const Lane& lane : element.lanes) {
            const std::uint8_t* scalar = elements.data() + start + lane.offset;
            if (isKnownToNumPy(lane.scalar))
                packed.insert(packed.end(), scalar, scalar + sizeOf(lane.scalar));
            else
                appendRaw(packed, static_cast<float>(loadScalar(lane.scalar, scalar).toDouble()));
        }
    }
    return packed;
}

/// A struct has a row for each element, under the names of its fields. Other buffers keep their last dimension.
std::string toCsv(const BufferSpec& spec, std::uint64_t first, ByteView elements) {
    const std::vector<Lane>& lanes = spec.element.lanes;
    const std::uint64_t perRow = lanes.size() == 1 && spec.shape.size() > 1 ? spec.shape.back() : 1;
    bool startsAsHeader = first == 0 && perRow > 1;
    for (std::uint64_t index = 0; index < std::min<std::uint64_t>(perRow, elements.size() / spec.element.size);
         ++index) {
        startsAsHeader =
            startsAsHeader &&
            loadScalar(lanes[0].scalar, &elements[index * spec.element.size + lanes[0].offset]).toWhole() == index;
    }
    std::string text;
    for (std::size_t lane = 0; first == 0 && lanes.size() > 1 && lane < lanes.size(); ++lane)
        (text += csvCell(lanes[lane].name)) += lane + 1 < lanes.size() ? ',' : '\n';
    for (std::size_t start = 0; start < elements.size(); start += spec.element.size) {
        for (const Lane& lane : lanes) {
            const std::string number = formatScalar(lane.scalar, &elements[start + lane.offset]);
            // "1,5" alone on each line could be read as a decimal comma, and a first line of "0,1,2" as a header.
            const bool isUnclear = perRow == 2 || (first == 0 && startsAsHeader);
            const bool needsPoint =
                isUnclear && isFloating(lane.scalar) && number.find_first_of(".en") == std::string::npos;
            (text += number) += needsPoint ? ".0," : ",";
        }
        if (++first % perRow == 0)
            text.back() = '\n';
    }
    return text;
}

} // namespace

void requireSavable(const BufferSpec& spec, const fs::path& file) {
    const std::vector<Lane>& lanes = spec.element.lanes;
    if (endsIn(file, ".png")) {
        requirePicture(spec);
    } else if (endsIn(file, ".npy")) {
        if (std::any_of(lanes.begin(), lanes.end(), [](const Lane& lane) { return sizeOf(lane.scalar) > 8; }))
            throw badInput("NumPy has no 128-bit integers. Save {} as .bin.", spec.name);
    } else if (!endsIn(file, ".csv") && !endsIn(file, ".bin")) {
        throw badInput("Cannot save {} as {}: the name must end in .npy, .csv, .png or .bin.", spec.name,
                       quote(file.string()));
    }
    std::error_code ignored;
    if (file.has_parent_path() && !fs::is_directory(file.parent_path(), ignored))
        throw badInput("Cannot save {}: there is no folder {}.", spec.name, file.parent_path().string());
}

void writeNpy(const BufferSpec& spec, const ElementReader& read, const std::function<void(ByteView)>& write) {
    write(npyHeader(spec));
    forEachBatch(spec.elementCount(), spec.element.size, {}, [&](std::uint64_t first, std::uint64_t count) {
        write(toNpyLayout(spec.element, read(first, count)));
    });
}

ElementReader initialElementsOf(const BufferSpec& spec) {
    return [&spec](std::uint64_t first, std::uint64_t count) {
        Bytes elements(count * spec.element.size);
        generate(spec, first, elements);
        return elements;
    };
}

std::string saveBuffer(const BufferSpec& spec, const ElementReader& read, const fs::path& file) {
    requireSavable(spec, file);
    AtomicFile output(file);
    std::string remark;
    if (endsIn(file, ".png")) {
        remark = savePng(spec, read, output);
    } else if (endsIn(file, ".npy")) {
        writeNpy(spec, read, [&](ByteView part) { output.write(part); });
    } else {
        forEachBatch(spec.elementCount(), spec.element.size, {}, [&](std::uint64_t first, std::uint64_t count) {
            const Bytes part = read(first, count);
            output.write(endsIn(file, ".csv") ? asBytes(toCsv(spec, first, part)) : ByteView(part));
        });
    }
    output.commit();
    return remark;
}

} // namespace kp
