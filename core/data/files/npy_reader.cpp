#include "core/data/files/npy_reader.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/expr/call_text.h"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace kp {
namespace {

constexpr std::uint32_t longestHeader = 1U << 20U;
constexpr int deepestRecord = 16;
constexpr std::size_t longDoubleBytes = 16;

Error malformedHeader() {
    return badInput("Its NumPy header is damaged.");
}

/// A record as the file has it, and what it takes to bring that into the form of StoredArray.
struct Layout {
    ElementType record{.size = 0};
    std::vector<std::pair<std::uint64_t, std::size_t>> bigEndian; ///< The offset and the size of each such number.
    std::vector<std::uint64_t> longDoubles;

    void addNumber(const std::string& name, Scalar scalar, std::size_t bytes, bool isBigEndian) {
        if (record.lanes.size() == limits::elementScalars)
            throw badInput("Its records have more than the limit of {}.", counted(limits::elementScalars, "number"));
        if (isBigEndian && bytes > 1)
            bigEndian.emplace_back(record.size, bytes);
        if (bytes == longDoubleBytes)
            longDoubles.push_back(record.size);
        record.lanes.push_back({name, record.size, scalar});
        record.size += bytes;
    }
};

/// The items of a Python tuple or list.
std::vector<std::string_view> itemsIn(std::string_view text, char opening) {
    const auto inner = insideBrackets(text, opening);
    if (!inner)
        throw malformedHeader();
    return splitList(*inner);
}

std::vector<std::uint64_t> readShape(std::string_view text) {
    std::vector<std::uint64_t> shape;
    std::uint64_t count = 1;
    for (std::string_view item : itemsIn(text, '(')) {
        item.remove_suffix(item.ends_with('L') ? 1 : 0); // Python 2 wrote that.
        const auto extent = parseUnsigned(item);
        if (!extent)
            throw malformedHeader();
        if (*extent > limits::bufferBytes / count)
            throw badInput("It has more values than fit the limit of {}.", formatBytes(limits::bufferBytes));
        count *= std::max<std::uint64_t>(*extent, 1);
        shape.push_back(*extent);
    }
    return shape;
}

std::optional<Scalar> floatOfSize(std::size_t bytes) {
    if (bytes == 2 || bytes == 4)
        return bytes == 2 ? Scalar::F16 : Scalar::F32;
    return bytes == 8 || bytes == longDoubleBytes ? std::optional(Scalar::F64) : std::nullopt;
}

/// From a code such as "<f4".
void addCode(Layout& layout, const std::string& name, std::string_view code) {
    const std::string_view written = code;
    const bool isBigEndian = code.starts_with('>');
    code.remove_prefix(!code.empty() && contains("<>|=", code.substr(0, 1)) ? 1 : 0);
    const char kind = code.empty() ? ' ' : code.front();
    const std::size_t bytes = code.empty() ? 0 : parseUnsigned(code.substr(1)).value_or(0);
    const bool isPadding = kind == 'V' && bytes > 0 && bytes <= longestHeader && (name.empty() || name.ends_with('.'));
    if (isPadding) {
        layout.record.size += bytes;
        return;
    }
    if (const auto part = kind == 'c' && bytes % 2 == 0 ? floatOfSize(bytes / 2) : std::nullopt) {
        for (const char* lane : {"real", "imag"})
            layout.addNumber(name.empty() ? lane : name + '.' + lane, *part, bytes / 2, isBigEndian);
        return;
    }
    std::optional<Scalar> scalar;
    if (kind == 'b' && bytes == 1)
        scalar = Scalar::Bool;
    else if ((kind == 'i' || kind == 'u') && bytes <= sizeof(std::uint64_t))
        scalar = integerOfSize(bytes, kind == 'i');
    else if (kind == 'f')
        scalar = floatOfSize(bytes);
    if (!scalar) {
        const bool isText = kind == 'U' || kind == 'S';
        throw badInput("It holds {} (type {}), not numbers.",
                       kind == 'O' ? "Python objects" : (isText ? "text" : "dates or other values"), quote(written));
    }
    layout.addNumber(name, *scalar, bytes, isBigEndian);
}

/// `type` is a code, or a list of (name, type) and (name, type, shape).
void addType(Layout& layout, const std::string& name, std::string_view type, int depth) {
    if (!type.starts_with('['))
        return addCode(layout, name, unquoted(type));
    if (depth > deepestRecord)
        throw malformedHeader();
    for (const std::string_view field : itemsIn(type, '[')) {
        const std::vector<std::string_view> parts = itemsIn(field, '(');
        if (parts.size() != 2 && parts.size() != 3)
            throw malformedHeader();
        const std::vector<std::string> titled = itemsOf(parts[0]);
        const std::string own =
            fmt::format("{}{}{}", name, name.empty() ? "" : ".", titled.empty() ? "" : titled.back());
        const StoredArray extent{parts.size() == 3 ? readShape(parts[2]) : std::vector<std::uint64_t>()};
        for (std::uint64_t index = 0; index < extent.recordCount(); ++index) {
            const std::size_t lanesBefore = layout.record.lanes.size();
            addType(layout,
                    parts.size() == 2 ? own
                                      : fmt::format("{}[{}]", own, fmt::join(indicesOf(index, extent.shape), "][")),
                    parts[1], depth + 1);
            if (parts.size() == 3 && layout.record.lanes.size() == lanesBefore)
                throw malformedHeader();
        }
    }
}

/// The 80-bit format of x86, which is the only long double that files commonly have.
double fromExtended(const std::uint8_t* bytes) {
    const auto significand = loadRaw<std::uint64_t>(bytes);
    const auto top = loadRaw<std::uint16_t>(bytes + sizeof significand);
    constexpr int allOnes = 0x7FFF;
    const int exponent = top & allOnes;
    double value = std::ldexp(static_cast<double>(significand), exponent - 16383 - 63);
    if (exponent == allOnes && (significand << 1U) != 0)
        value = std::nan("");
    else if (exponent != allOnes && std::isinf(value))
        throw badInput("It has a long double that is too large for a double.");
    return top > allOnes ? -value : value;
}

template <typename Word>
void swapEach(std::span<std::uint8_t> bytes, std::uint64_t offset, std::uint64_t stride) {
    for (std::uint64_t at = offset; at < bytes.size(); at += stride) {
        const std::uint64_t swapped = __builtin_bswap64(loadRaw<Word>(&bytes[at]));
        storeRaw(&bytes[at], static_cast<Word>(swapped >> (64 - 8 * sizeof(Word))));
    }
}

void normalise(const Layout& layout, std::span<std::uint8_t> records) {
    const std::uint64_t stride = layout.record.size;
    for (const auto& [offset, bytes] : layout.bigEndian) {
        if (bytes == 4)
            swapEach<std::uint32_t>(records, offset, stride);
        else if (bytes == 8)
            swapEach<std::uint64_t>(records, offset, stride);
        for (std::uint64_t at = offset; bytes != 4 && bytes != 8 && at < records.size(); at += stride)
            std::reverse(&records[at], &records[at] + bytes);
    }
    for (const std::uint64_t offset : layout.longDoubles) {
        for (std::uint64_t at = offset; at < records.size(); at += stride)
            storeRaw(&records[at], fromExtended(&records[at]));
    }
}

/// Reads a few columns at a time, so that each row gets whole cache lines and the file is never held twice.
void turnColumns(const StoredArray& stored, std::uint64_t begin, std::uint64_t end, std::uint8_t* all) {
    const std::uint64_t size = stored.record.size;
    const std::uint64_t rows = stored.shape.front();
    const std::uint64_t columns = stored.recordCount() / rows;
    const std::vector<std::uint64_t> reversed(stored.shape.rbegin(), stored.shape.rend() - 1);
    constexpr std::uint64_t bandColumns = 32;

    Bytes band;
    std::array<std::uint64_t, bandColumns> places{};
    for (std::uint64_t first = begin; first < end; first += bandColumns) {
        const std::uint64_t count = std::min(bandColumns, end - first);
        band.resize(count * rows * size);
        stored.read(first * rows, band);
        for (std::uint64_t column = 0; column < count; ++column) {
            const std::vector<std::uint64_t> indices = indicesOf(first + column, reversed);
            places[column] = 0;
            for (std::size_t axis = indices.size(); axis-- > 0;)
                places[column] = places[column] * reversed[axis] + indices[axis];
        }
        for (std::uint64_t row = 0; row < rows; ++row) {
            for (std::uint64_t column = 0; column < count; ++column) {
                std::uint8_t* target = &all[(row * columns + places[column]) * size];
                const std::uint8_t* source = &band[(column * rows + row) * size];
                if (size == sizeof(float))
                    std::memcpy(target, source, sizeof(float));
                else
                    std::memcpy(target, source, size);
            }
        }
    }
}

/// The whole array is turned when it is first read, on all cores, which then also share the cost of fresh memory.
ElementSource fromFortranOrder(const StoredArray& stored) {
    struct Turned {
        std::mutex mutex;
        std::unique_ptr<std::uint8_t[]> records; // NOLINT(modernize-avoid-c-arrays): a vector would fill it first.
    };
    return [stored, turned = std::make_shared<Turned>()](std::uint64_t first, std::span<std::uint8_t> target) {
        const std::uint64_t bytes = stored.recordCount() * stored.record.size;
        if (first * stored.record.size + target.size() > bytes)
            throw badInput("It holds fewer values than its header says.");
        const std::scoped_lock lock(turned->mutex);
        if (!turned->records) {
            constexpr std::uint64_t bytesWorthAThread = 4U << 20U;
            const std::uint64_t columns = stored.recordCount() / stored.shape.front();
            decltype(turned->records) all(new std::uint8_t[bytes]);
            inParallel(columns, bytesWorthAThread / (bytes / columns),
                       [&](std::uint64_t begin, std::uint64_t end) { turnColumns(stored, begin, end, all.get()); });
            turned->records = std::move(all);
        }
        std::copy_n(&turned->records[first * stored.record.size], target.size(), target.data());
    };
}

struct Header {
    std::string text;
    std::uint64_t end = 0;

    std::string_view valueOf(std::string_view key) const {
        for (const std::string_view entry : itemsIn(text, '{')) {
            if (const auto colon = entry.find(':');
                colon != std::string_view::npos && unquoted(entry.substr(0, colon)) == key)
                return trim(entry.substr(colon + 1));
        }
        throw malformedHeader();
    }
};

Header readHeader(const OpenFile& file) {
    std::array<std::uint8_t, 12> start{};
    if (file.bytes() < start.size())
        throw malformedHeader();
    file.read(0, start);
    const unsigned version = start[npyMagic.size()];
    if (version < 1 || version > 3)
        throw badInput("It has version {} of NumPy's format, and only 1 to 3 are known.", version);
    const std::uint64_t offset = version == 1 ? 10 : 12;
    const std::uint32_t length = version == 1 ? loadRaw<std::uint16_t>(&start[8]) : loadRaw<std::uint32_t>(&start[8]);
    if (length > longestHeader || offset + length > file.bytes())
        throw malformedHeader();
    Bytes text(length);
    file.read(offset, text);
    // Python quotes with either mark, but the list splitter knows only this one.
    return {replaceAll(asText(text), "'", "\""), offset + length};
}

} // namespace

StoredArray openNpy(const std::shared_ptr<const OpenFile>& file) {
    const Header header = readHeader(*file);
    Layout layout;
    addType(layout, "", header.valueOf("descr"), 0);
    if (layout.record.lanes.empty())
        throw badInput("It holds raw bytes of no numeric type. Save it with a type that NumPy itself has, as with "
                       "astype(float32), or with tofile() as .bin.");
    StoredArray stored{.shape = readShape(header.valueOf("shape")), .record = layout.record};
    if (stored.shape.empty())
        stored.shape = {1};
    const UInt128 needed = UInt128{stored.recordCount()} * layout.record.size;
    if (needed > file->bytes() - header.end) {
        throw badInput("It is cut short: its shape ({}) needs {} bytes, but only {} are there.",
                       fmt::join(stored.shape, ", "), needed, file->bytes() - header.end);
    }
    stored.read = [file, layout, start = header.end](std::uint64_t first, std::span<std::uint8_t> target) {
        file->read(start + first * layout.record.size, target);
        normalise(layout, target);
    };
    const std::string_view order = header.valueOf("fortran_order");
    if (order != "True" && order != "False")
        throw malformedHeader();
    if (order == "True" && stored.shape.size() > 1 && needed > 0)
        stored.read = fromFortranOrder(stored);
    return stored;
}

} // namespace kp
