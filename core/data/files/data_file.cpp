#include "core/data/files/data_file.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/base/user_folders.h"
#include "core/data/files/image_reader.h"
#include "core/data/files/npy_reader.h"
#include "core/expr/call_text.h"
#include "core/source/text_file.h"

#include <algorithm>
#include <list>
#include <mutex>

namespace kp {
namespace {

enum class Format { Npy, Npz, Safetensors, Png, Jpeg, Table, Raw };

bool holdsTypedArrays(Format format) {
    return format <= Format::Safetensors;
}

std::optional<Format> formatByEnding(const fs::path& path) {
    const std::string ending = toLower(path.extension().native()) + ' ';
    for (const auto& [endings, format] : {std::pair{".npy ", Format::Npy},
                                          {".npz ", Format::Npz},
                                          {".safetensors ", Format::Safetensors},
                                          {".png ", Format::Png},
                                          {".jpg .jpeg ", Format::Jpeg},
                                          {".csv .tsv .txt ", Format::Table},
                                          {".bin .raw ", Format::Raw}}) {
        if (ending.size() > 1 && contains(endings, ending))
            return format;
    }
    return std::nullopt;
}

Format formatOf(const OpenFile& file, const DataFile& request) {
    const std::optional<Format> named = formatByEnding(file.path());
    if (named == Format::Raw || request.rawScalar)
        return Format::Raw;
    if (named == Format::Safetensors) // It starts with a length, which could look like anything.
        return *named;
    Bytes start(std::min<std::uint64_t>(file.bytes(), 8));
    file.read(0, start);
    for (const auto& [magic, format] : {std::pair{npyMagic, Format::Npy},
                                        {"PK\x03\x04", Format::Npz},
                                        {"\x89PNG", Format::Png},
                                        {"\xFF\xD8\xFF", Format::Jpeg}}) {
        if (asText(start).starts_with(magic))
            return format;
    }
    if (asText(start).starts_with("\xD0\xCF\x11\xE0"))
        throw badInput("It is a workbook. Save its table as .csv.");
    if (named == Format::Table)
        return Format::Table;
    if (named)
        throw badInput("{}", start.empty() ? "It is empty." : "It does not start as a file with its ending should.");
    throw badInput("Its format is not known. Kernelpad reads .npy, .npz, .safetensors, .csv, .png and .jpg, and raw "
                   "bytes from .bin or "
                   "with load(FILE, dtype=float32).");
}

StoredArray openRaw(const std::shared_ptr<const OpenFile>& file, const ElementType& record) {
    if (file->bytes() % record.size != 0) {
        throw badInput("Its {} are no whole number of {}, each of which takes {}.", counted(file->bytes(), "byte"),
                       record.name, record.size);
    }
    return {{file->bytes() / record.size},
            record,
            [file, size = record.size](std::uint64_t first, std::span<std::uint8_t> target) {
                file->read(first * size, target);
            }};
}

StoredArray openTable(const OpenFile& file, CsvOptions options, const ElementType& element) {
    options.wantsIntegers = !element.hasFloats() || element.lanes.size() == 2;
    const std::string bytes(asText(file.readAll(limits::tableBytes)));
    return readCsv(decodeText(bytes, file.path()).text, options);
}

StoredArray openAs(Format format, const std::shared_ptr<const OpenFile>& file, const DataFile& request,
                   const ElementType& element) {
    const std::size_t lanes = element.lanes.size();
    const unsigned channels = request.channels == 0 && (lanes == 3 || lanes == 4) ? lanes : request.channels;
    if (format == Format::Npy)
        return openNpy(file);
    if (format == Format::Npz)
        return openNpz(*file, request.array);
    if (format == Format::Safetensors)
        return openSafetensors(file, request.array);
    if (format == Format::Table)
        return openTable(*file, request.table, element);
    if (format == Format::Raw)
        return openRaw(file, request.rawScalar ? ElementType::packed(*request.rawScalar) : element);
    return openImage(file, format == Format::Png ? decodePng : decodeJpeg, channels, request.conversion.isLossy);
}

/// Covers the file's version, and all that bears on how it is read.
std::string identityOf(const OpenFile& file, const DataFile& request, const ElementType& element) {
    const CsvOptions& table = request.table;
    ListHasher hasher;
    hasher.add(file.path().native()).add(file.stamp()).add(request.array.key);
    if (const auto named = formatByEnding(file.path()); !named || named == Format::Npz || named == Format::Safetensors)
        hasher.add(request.array.buffer);
    hasher.add(fmt::format("{} {} {} {} {} {} {} {}", table.decimal ? nameOf(*table.decimal) : "",
                           table.separator.value_or('?'), table.empty ? table.empty->toString() : "", request.channels,
                           request.rawScalar ? nameOf(*request.rawScalar) : "", request.conversion.isLossy,
                           request.conversion.scale.value_or(0), element.size));
    hasher.add(fmt::format("{} {}", table.skip.value_or(npos), table.skipsEmptyRows));
    for (const std::string& column : table.columns)
        hasher.add(column);
    for (const Lane& lane : element.lanes)
        hasher.add(fmt::format("{} {} {}", lane.name, lane.offset, nameOf(lane.scalar)));
    return hasher.hex();
}

struct OpenedFile {
    std::string id;
    fs::path path;
    std::string stamp;
    Format format = Format::Raw;
    StoredArray array;
};

OpenedFile openThroughMemory(const DataFile& request, const ElementType& element) {
    constexpr std::size_t mostKept = 8;
    static std::mutex mutex;
    static std::list<OpenedFile> kept;

    const auto file = std::make_shared<const OpenFile>(request.path);
    OpenedFile opened{identityOf(*file, request, element), request.path, file->stamp()};
    {
        const std::scoped_lock lock(mutex);
        kept.remove_if([&](const OpenedFile& each) { return each.path == opened.path && each.stamp != opened.stamp; });
        if (const auto known = std::ranges::find(kept, opened.id, &OpenedFile::id); known != kept.end()) {
            kept.splice(kept.begin(), kept, known);
            return *known;
        }
    }
    concerning(request.path.native(), [&] {
        opened.format = formatOf(*file, request);
        opened.array = openAs(opened.format, file, request, element);
    });
    const std::scoped_lock lock(mutex);
    kept.push_front(opened);
    kept.resize(std::min(kept.size(), mostKept));
    return opened;
}

void readOption(DataFile& file, std::string_view operand, const NameLookup& lookup) {
    const KeywordText option = splitKeyword(operand, {"shape", "columns", "decimal", "separator", "empty", "empty_rows",
                                                      "skip", "channels", "dtype", "scale", "lossy", "key"});
    const auto valueOf = [&](std::string_view text) { return Expression(text).evaluate(lookup); };
    const auto require = [&](bool isRight, std::string_view choices) {
        if (!isRight)
            throw badInput("{} must be {}, not {}.", option.name, choices, quote(option.value));
    };
    if (option.name == "shape") {
        for (const std::string& item : itemsOf(option.value)) {
            const Int128 extent = valueOf(item).toWhole().value_or(-1);
            require(extent >= 0 && extent <= limits::bufferBytes, "whole numbers from 0");
            file.shape.push_back(static_cast<std::uint64_t>(extent));
        }
    } else if (option.name == "columns") {
        file.table.columns = itemsOf(option.value);
    } else if (option.name == "key") {
        file.array.key = option.value;
    } else if (option.name == "decimal") {
        file.table.decimal =
            enumNamed<DecimalMark>(option.value == "," ? "comma" : (option.value == "." ? "point" : option.value));
        require(file.table.decimal.has_value(), "point or comma");
    } else if (option.name == "separator") {
        require(option.value.size() == 1 || option.value == "tab", "tab, or one character in quotes");
        file.table.separator = option.value == "tab" ? '\t' : option.value.front();
    } else if (option.name == "empty") {
        file.table.empty = valueOf(option.value);
    } else if (option.name == "empty_rows") {
        require(option.value == "skip", "skip");
        file.table.skipsEmptyRows = true;
    } else if (option.name == "skip") {
        const Int128 lines = valueOf(option.value).toWhole().value_or(-1);
        require(lines >= 0 && lines <= limits::tableBytes, "a number of lines");
        file.table.skip = static_cast<std::size_t>(lines);
    } else if (option.name == "channels") {
        const Int128 channels = valueOf(option.value).toWhole().value_or(0);
        require(channels >= 1 && channels <= 4, "from 1 to 4");
        file.channels = static_cast<unsigned>(channels);
    } else if (option.name == "dtype") {
        file.rawScalar = enumNamed<Scalar>(option.value);
        require(file.rawScalar.has_value(), "a type such as uint8, int32 or float32");
    } else if (option.name == "scale") {
        file.conversion.scale = valueOf(option.value).toDouble();
        require(file.conversion.scale != 0, "other than 0 (1/255 divides integers: write 1/255.0)");
    } else {
        file.conversion.isLossy = truthOf(option);
    }
}

/// The part of the text that names the file, with any quotation marks and without the @.
std::optional<std::string_view> pathIn(std::string_view text) {
    const auto cast = splitCast(text);
    text = cast ? cast->operand : trim(text);
    if (text.starts_with('@'))
        return trim(text.substr(1));
    const auto call = splitCall(text);
    if (!call || call->operands.empty())
        return std::nullopt;
    if (call->function != "load")
        return isAmong(call->function, {"texture", "surface", "tensormap", "advisory"}) ? pathIn(call->operands.front())
                                                                                        : std::nullopt;
    return call->operands.front().substr(call->operands.front().starts_with('@') ? 1 : 0);
}

void reshape(BufferSpec& spec, const std::vector<std::uint64_t>& shape) {
    UInt128 count = 1;
    for (const std::uint64_t extent : shape)
        count = std::min<UInt128>(count * extent, UINT64_MAX);
    if (count != spec.elementCount())
        throw badInput("It has {}, which do not fill the shape ({}).", counted(spec.elementCount(), "element"),
                       fmt::join(shape, ", "));
    spec.shape = shape;
}

std::optional<std::string> describeRounding(const ElementType& record, const ElementType& element) {
    const Scalar from = record.lanes.front().scalar;
    const Scalar to = element.lanes.front().scalar;
    if (!isFloating(from) || !isFloating(to) || precisionOf(from) <= precisionOf(to))
        return std::nullopt;
    return fmt::format("Its {} values are rounded to {}.", nameOf(from), nameOf(to));
}

/// NumPy has no minifloats, so they travel as unsigned integers of their size.
bool holdsBitsOf(const ElementType& record, const ElementType& element) {
    return element.isMinifloats() && record.size == element.size && record.lanes.size() == 1 &&
           record.lanes.front().scalar == integerOfSize(element.size, false);
}

} // namespace

std::optional<fs::path> dataPathIn(std::string_view text, const fs::path& folder) {
    const std::string_view name = unquoted(pathIn(text).value_or(""));
    if (name.empty())
        return std::nullopt;
    return absolutePath(name.starts_with("~/") ? homeFolder() / name.substr(2) : folder / name);
}

std::optional<DataFile> parseDataFile(std::string_view text, const fs::path& folder, const NameLookup& lookup) {
    const auto call = splitCall(text);
    if (!trim(text).starts_with('@') && !(call && call->function == "load"))
        return std::nullopt;
    const std::optional<fs::path> path = dataPathIn(text, folder);
    if (!path)
        throw badInput("A file's name is needed, as in @input.npy.");
    DataFile file{*path};
    for (std::size_t index = 1; call && index < call->operands.size(); ++index)
        readOption(file, call->operands[index], lookup);
    return file;
}

std::string withDataPath(std::string_view text, const std::function<std::string(const std::string&)>& rewrite) {
    const auto written = pathIn(text);
    if (!written || written->empty() || unquoted(*written).starts_with("~/"))
        return std::string(text);
    const std::string name = rewrite(std::string(unquoted(*written)));
    const auto start = static_cast<std::size_t>(written->data() - text.data());
    const bool isInCall = start + written->size() <= text.find_last_not_of(" \t");
    const bool needsQuotes = isInCall && name.find_first_of(",()[]{}") != std::string::npos;
    const char* mark = needsQuotes || unquoted(*written) != *written ? "\"" : "";
    return fmt::format("{}{}{}{}{}", text.substr(0, start), mark, name, mark, text.substr(start + written->size()));
}

bool hasDataEnding(std::string_view name) {
    return formatByEnding(trim(name)).has_value();
}

bool isTakenWhole(const DataFile& file) {
    return formatByEnding(file.path) == Format::Raw && !file.rawScalar && !file.conversion.scale;
}

StoredArray openDataFile(const DataFile& file, const ElementType& element) {
    return openThroughMemory(file, element).array;
}

void linkDataFile(BufferSpec& spec, DataFile file) {
    file.array.buffer = spec.name;
    const OpenedFile opened = openThroughMemory(file, spec.element);
    concerning(file.path.native(), [&] {
        ConversionOptions conversion = file.conversion;
        conversion.fields = holdsTypedArrays(opened.format) ? file.table.columns : std::vector<std::string>();
        conversion.trustsOrder =
            !file.table.columns.empty() || opened.format == Format::Png || opened.format == Format::Jpeg;
        StoredArray array = opened.array;
        if (holdsTypedArrays(opened.format) && !conversion.scale && holdsBitsOf(array.record, spec.element)) {
            array.notes.push_back(
                fmt::format("Its integers are taken for the bits of {}. To convert them, write load(FILE, scale=1).",
                            spec.element.name));
            array.record = spec.element;
        }
        fillFromArray(spec, array, conversion);
        if (opened.format == Format::Table && spec.shape.size() == 2 && spec.shape.front() == 1)
            spec.shape = {spec.shape.back()};
        if (!file.shape.empty())
            reshape(spec, file.shape);
        if (spec.shape.size() > limits::bufferDimensions)
            throw badInput("It has more than the limit of {} dimensions.", limits::bufferDimensions);
        if (spec.elementCount() > limits::bufferBytes / spec.element.size)
            throw badInput("The buffer would be larger than the limit of {}.", formatBytes(limits::bufferBytes));
    });
    if (isTakenWhole(file))
        spec.data.read = opened.array.read;
    if (auto note =
            holdsTypedArrays(opened.format) ? describeRounding(opened.array.record, spec.element) : std::nullopt)
        spec.data.notes.push_back(std::move(*note));
    for (std::string& note : spec.data.notes)
        note = fmt::format("{}: {}", file.path.filename().string(), note);
    spec.data.id = opened.id;
    spec.data.read = [read = std::move(spec.data.read), path = file.path](std::uint64_t first,
                                                                          std::span<std::uint8_t> target) {
        concerning(path.native(), [&] { read(first, target); });
    };
}

} // namespace kp
