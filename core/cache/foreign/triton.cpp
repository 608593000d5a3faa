#include "core/base/text.h"
#include "core/base/units.h"
#include "core/base/user_folders.h"
#include "core/binary/ptx_file.h"
#include "core/cache/foreign/json.h"
#include "core/cache/foreign/reader.h"

namespace kp::foreign {
namespace {

constexpr std::string_view groupPrefix = "__grp__";
constexpr std::size_t base32Digits = 52;
constexpr std::int64_t writerPatienceSeconds = 3'600;

/// From the source to what the binary is made of.
constexpr std::array stages{".source", ".glir", ".ttir", ".ttgir", ".llir", ".ptx", ".amdgcn"};

/// A SHA-256 in base32, base64 or hexadecimal, or the MD5 of 2023.
bool isKey(std::string_view name) {
    const auto isBase32 = [](char each) { return (each >= 'A' && each <= 'Z') || (each >= '2' && each <= '7'); };
    const auto isBase64 = [](char each) { return isIdentifierCharacter(each) || each == '-'; };
    return (name.size() == base32Digits && std::all_of(name.begin(), name.end(), isBase32)) ||
           (name.size() == 43 && std::all_of(name.begin(), name.end(), isBase64) && !name.starts_with("wp_")) ||
           isHex(name, 64) || isHex(name, 32);
}

bool holds(const EntryFiles& entry, const std::string& name) {
    return std::any_of(entry.children().begin(), entry.children().end(),
                       [&](const FolderChild& child) { return child.isFile() && child.name == name; });
}

/// The name that the entry's files share. The paths inside the group file are never used: a copied cache has wrong
/// ones. Without that file it takes Triton's own first stage, or its metadata beside a binary, since a lone mine.ptx
/// may be what an earlier purge left for the user.
std::optional<std::string> stemOf(const EntryFiles& entry) {
    for (const FolderChild& child : entry.children()) {
        NameEnd end(child.name);
        if (child.isFile() && end.drop(".json") && end.rest().starts_with(groupPrefix))
            return std::string(end.rest().substr(groupPrefix.size()));
    }
    for (const FolderChild& child : entry.children()) {
        std::string stem = child.name.substr(0, child.name.rfind('.'));
        const auto has = [&](const char* ending) { return holds(entry, stem + ending); };
        if (isIdentifier(stem) &&
            (has(".source") || (has(".ttir") && has(".ttgir")) || (has(".json") && (has(".cubin") || has(".ttir")))))
            return stem;
    }
    return std::nullopt;
}

std::string groupName(const std::string& stem) {
    return fmt::format("{}{}.json", groupPrefix, stem);
}

bool isYoungTemporary(const Folder& folder, const FolderChild& child) {
    const auto status = contains(child.name, "tmp.pid_") ? folder.statusOf(child.name) : std::nullopt;
    return status && secondsSinceEpoch() - status->modifiedAt < writerPatienceSeconds;
}

void checkGroup(const EntryFiles& entry, const std::string& stem, const EntryFile& group, Reading& reading) {
    const std::string_view text = asText(reading.load(group));
    const bool hasList = contains(text, "\"child_paths\"");
    if (hasList)
        reading.evidence = Evidence::For;
    if (!hasList || !isJsonObject(text))
        reading.markDamaged(fmt::format("{} does not list the entry's files.", group.name));
    for (const char* ending : stages) {
        const std::string name = stem + ending;
        const EntryFile* stage = entry.find(name);
        if ((stage == nullptr || stage->status.bytes == 0) && contains(text, ending) && contains(text, name + '"'))
            reading.markDamaged(fmt::format("{} is {}.", name, stage == nullptr ? "missing" : "empty"));
    }
}

/// Triton writes PTX only for a kernel, so text that ends before the first is cut short too.
void checkPtx(const EntryFile& file, Reading& reading) {
    const std::string_view text = asText(reading.load(file));
    try {
        if (!reading.isPartial() && summarizePtx(text).symbols.empty())
            throw badInput("The PTX ends before its kernel.");
    } catch (const Error& damage) {
        reading.markDamaged(fmt::format("{}: {}", file.name, damage.what()));
    }
}

class TritonReader final : public Reader {
public:
    TritonReader() : Reader({Tool::Triton, ".triton"}) {}

    std::vector<fs::path> places() const override {
        std::vector<fs::path> places = placesWith("TRITON_CACHE_DIR", homeFolder() / ".triton/cache");
        if (const auto home = environmentVariable("TRITON_HOME"))
            places.push_back(absolutePath(*home) / ".triton/cache");
        return places;
    }

    /// override/ and dump/ have a folder for each key too, but with the user's own work.
    Role roleOf(const Folder& cache, Subpath /*subpath*/, const FolderChild& child) const override {
        if (!child.isFolder() || isAmong(cache.name(), {"override", "dump"}))
            return Role::Unrelated;
        if (child.name == "cache")
            return Role::InnerCache;
        if (isAmong(child.name, {"override", "dump"}))
            return Role::Auxiliary;
        return isKey(child.name) ? Role::Entry : Role::Unrelated;
    }

    /// The group file makes it a hit, so that goes first. Folders of host modules and of tuning results are no entries.
    bool gather(EntryFiles& entry) const override {
        const auto stem = stemOf(entry);
        if (!stem || !entry.ownFolder()) // The shorter keys could be anyone's empty folder.
            return entry.children().empty() && entry.name().size() >= base32Digits;
        entry.add(groupName(*stem));
        for (const char* ending : {".json", ".cubin", ".hsaco"})
            entry.add(*stem + ending);
        for (const char* ending : stages)
            entry.add(*stem + ending);
        for (const FolderChild& child : entry.children()) {
            if (isYoungTemporary(*entry.ownFolder(), child))
                entry.markBusy();
        }
        return true;
    }

    void read(const EntryFiles& entry, Reading& reading) const override {
        const auto stem = stemOf(entry);
        if (!stem)
            throw badInput("The folder is empty.");
        for (const char* ending : stages)
            reading.addSource(reading.wantsContents() ? entry.find(*stem + ending) : nullptr);
        const auto require = [&](const std::string& name) {
            const EntryFile* file = entry.find(name);
            if (file == nullptr)
                reading.markDamaged(fmt::format("{} is missing.", name));
            return file;
        };
        if (entry.find(*stem + ".hsaco") != nullptr)
            reading.addFact("format", "Code for another maker's GPU");
        else if (const EntryFile* cubin = require(*stem + ".cubin"))
            reading.addBinary(reading.load(*cubin));
        if (reading.item.kernels.empty())
            reading.item.kernels = {*stem};
        if (const EntryFile* metadata = require(*stem + ".json")) {
            const std::string_view text = asText(reading.load(*metadata));
            if (contains(text, "\"num_warps\""))
                reading.evidence = Evidence::For;
            reading.addJsonFacts(metadata->name, text,
                                 {"num_warps", "num_stages", "num_ctas", "shared", "maxnreg", "triton_version"});
        }
        if (const EntryFile* group = require(groupName(*stem)))
            checkGroup(entry, *stem, *group, reading);
        if (const EntryFile* ptx = entry.find(*stem + ".ptx"))
            checkPtx(*ptx, reading);
    }
};

/// Its entries are Triton's, in triton/DEVICE/. Its generated code and its graphs hold no binary that stands alone.
class InductorReader final : public Reader {
public:
    InductorReader() : Reader({Tool::Inductor}) {}

    std::vector<fs::path> places() const override {
        std::string user = userName();
        std::replace_if(
            user.begin(), user.end(),
            [](char each) {
                return contains(R"(\/:*?"<>|)", {&each, 1});
            },
            '_');
        return placesWith("TORCHINDUCTOR_CACHE_DIR", temporaryFolder() / ("torchinductor_" + user));
    }

    Role roleOf(const Folder& cache, Subpath subpath, const FolderChild& child) const override {
        if (!child.isFolder())
            return Role::Unrelated;
        if (subpath.size() == 2)
            return tritonReader().roleOf(cache, {}, child) == Role::Entry ? Role::Entry : Role::Unrelated;
        if (subpath.size() == 1)
            return child.name.size() <= 4 && isNumber(child.name) ? Role::Subfolder : Role::Unrelated;
        if (child.name == "triton")
            return Role::Subfolder;
        const bool isOwn =
            child.name.size() == 2 || isAmong(child.name, {"fxgraph", "aotautograd", "dynamo", "cache", "locks"});
        return isOwn ? Role::Auxiliary : Role::Unrelated;
    }

    bool gather(EntryFiles& entry) const override { return tritonReader().gather(entry); }

    void read(const EntryFiles& entry, Reading& reading) const override {
        reading.addFact("device", entry.parent().folder().name());
        tritonReader().read(entry, reading);
    }
};

} // namespace

const Reader& tritonReader() {
    static const TritonReader reader;
    return reader;
}

const Reader& inductorReader() {
    static const InductorReader reader;
    return reader;
}

} // namespace kp::foreign
