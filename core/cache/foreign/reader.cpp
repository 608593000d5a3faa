#include "core/cache/foreign/reader.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/base/user_folders.h"
#include "core/binary/binary.h"
#include "core/binary/kernel_names.h"
#include "core/cache/entry.h"
#include "core/cache/foreign/json.h"

namespace kp::foreign {
namespace {

constexpr std::size_t startBytes = 4'096;

std::uint64_t hashOfCode(BinaryFormat format, ByteView binary) {
    if (format == BinaryFormat::Ptx) // Some tools keep the final NUL.
        binary = binary.first(asText(binary).find_last_not_of('\0') + 1);
    return hashCode(binary);
}

/// As our own builds name their kernels.
std::vector<std::string> namesOf(std::vector<std::string> symbols) {
    if (symbols.size() == 1 && !symbols.front().starts_with("_Z"))
        return symbols;
    std::vector<Kernel> kernels(symbols.size());
    for (std::size_t index = 0; index < symbols.size(); ++index)
        kernels[index].symbol = std::move(symbols[index]);
    nameKernels(kernels);
    for (std::size_t index = 0; index < symbols.size(); ++index)
        symbols[index] = std::move(kernels[index].name);
    return symbols;
}

void addTargets(std::string& targets, const std::string& more) {
    if (targets.empty())
        targets = more;
    else if (!more.empty() && !contains(", " + targets + ", ", ", " + more + ", "))
        targets += ", " + more;
}

} // namespace

void Reading::run(const Reader& reader, const EntryFiles& entry) {
    item.tool = reader.traits.tool;
    item.bytes = entry.bytes();
    item.lastUsedAt = entry.modifiedAt();
    try {
        reader.read(entry, *this);
    } catch (const Error& damage) {
        markDamaged(damage.what());
    }
    if (item.state == EntryState::Damaged) // Or a sound entry could be purged as a copy of this one.
        item.codeHash = 0;
}

ByteView Reading::load(const EntryFile& file) {
    const bool isHuge = file.status.bytes > (wantsContents() ? limits::cacheEntryBytes : limits::scannedFileBytes);
    return isHuge ? loadStart(file) : loadWhole(file);
}

ByteView Reading::loadWhole(const EntryFile& file) {
    if (file.status.bytes > limits::cacheEntryBytes)
        throw badInput("The file is over the limit of {}.", formatBytes(limits::cacheEntryBytes));
    m_isPartial = false;
    return file.folder->read(file.name, file.status.bytes, m_context.buffer);
}

ByteView Reading::loadStart(const EntryFile& file) {
    m_isPartial = file.status.bytes > startBytes;
    return file.folder->read(file.name, std::min<std::uint64_t>(file.status.bytes, startBytes), m_context.buffer);
}

void Reading::addBinary(ByteView binary) {
    if (!binaryFormatOf(binary)) {
        markDamaged(binary.empty() ? "The binary is empty." : "The binary is not a CUBIN, PTX or fatbin.");
        return;
    }
    if (m_isPartial) {
        addFact("note", "The binary is too large to be read.");
        return;
    }
    if (m_contents != nullptr)
        m_contents->binaries.emplace_back(binary.begin(), binary.end());
    try {
        BinarySummary glance = summarizeBinary(binary);
        addTargets(item.target, glance.target);
        item.registers = std::max(item.registers, glance.registers);
        if (item.kernels.empty()) // An entry's further binaries are the same code for other targets.
            item.kernels = namesOf(std::move(glance.symbols));
        const std::uint64_t hash = hashOfCode(glance.format, binary);
        item.codeHash = item.codeHash == 0 ? hash : mixStamp(item.codeHash, hash);
    } catch (const Error& damage) {
        markDamaged(damage.what());
    }
}

void Reading::addBareBinary(const EntryFile& file) {
    const ByteView binary = load(file);
    if (binaryFormatOf(binary))
        evidence = Evidence::For;
    addBinary(binary);
}

void Reading::addSource(const EntryFile* file) {
    if (file != nullptr && wantsContents()) {
        const std::uint64_t bytes = std::min(file->status.bytes, limits::sourceBytes);
        Bytes buffer;
        addSource(file->name, asText(file->folder->read(file->name, bytes, buffer)));
    }
}

void Reading::addSource(std::string name, std::string_view text) {
    if (m_contents != nullptr)
        m_contents->sources.push_back({std::move(name), std::string(text.substr(0, text.find('\0')))});
}

void Reading::addFact(std::string name, std::string_view text) {
    if (m_contents != nullptr)
        m_contents->facts.push_back({std::move(name), replaceAll(text, "\n", " ")});
}

void Reading::addJsonFacts(std::string_view fileName, std::string_view text,
                           std::initializer_list<std::string_view> firstNames) {
    if (!isJsonObject(text)) {
        markDamaged(fmt::format("{} is not a JSON object.", fileName));
    } else if (wantsContents()) {
        std::vector<NamedContents> members = readJsonMembers(text);
        std::ranges::stable_sort(members, {}, [&](const NamedContents& member) {
            return std::pair(std::ranges::find(firstNames, member.name), std::string_view(member.name));
        });
        for (const NamedContents& member : members) {
            if (!member.text.empty())
                addFact(member.name, member.text);
        }
    }
}

void Reading::markDamaged(std::string problem) {
    if (item.state != EntryState::Damaged)
        item.problem = std::move(problem);
    item.state = EntryState::Damaged;
}

bool Reading::requireUnchanged(const Dependency& dependency) {
    if (m_context.sources.isUnchanged(dependency, sourceMask))
        return true;
    if (item.state == EntryState::Ok) {
        item.state = EntryState::Stale;
        item.problem = fmt::format("{} is not as it was compiled.", dependency.path);
    }
    return false;
}

bool isLtoIr(ByteView start) {
    return asText(start).starts_with("\xED\x43\x4E\x7F");
}

std::span<const Reader* const> toolReaders() {
    static const std::array readers{&cupyReader(),     &kernelpadReader(), &pycudaReader(),    &warpReader(),
                                    &tritonReader(),   &inductorReader(),  &jiteratorReader(), &finiteVolumeReader(),
                                    &deepGemmReader(), &cudaCoreReader(),  &numbaReader(),     &driverReader()};
    return readers;
}

const Reader& readerOf(Tool tool) {
    for (const Reader* reader : toolReaders()) {
        if (reader->traits.tool == tool)
            return *reader;
    }
    return looseReader();
}

std::vector<fs::path> placesWith(const char* variable, fs::path usual) {
    std::vector<fs::path> places;
    if (const auto chosen = environmentVariable(variable))
        places.push_back(absolutePath(*chosen));
    places.push_back(std::move(usual));
    return places;
}

} // namespace kp::foreign
