#include "core/base/user_folders.h"
#include "core/cache/foreign/reader.h"

namespace kp::foreign {
namespace {

constexpr std::string_view modulePrefix = "wp_";

/// STEM of STEM.sm90.ptx or STEM.sm90a.cubin.
std::optional<std::string_view> stemOfBinary(std::string_view name) {
    NameEnd end(name);
    if (!end.dropOneOf({".ptx", ".cubin"}))
        return std::nullopt;
    end.dropOneOf({"a", "f"});
    return end.dropNumberAfter(".sm") ? std::optional(end.rest()) : std::nullopt;
}

/// A module is built in a folder that ends in _pPID or _pPID_tTHREAD.
bool isStaging(std::string_view name) {
    NameEnd end(name);
    end.dropNumberAfter("_t");
    return end.dropNumberAfter("_p");
}

bool isLtoName(std::string_view name) {
    NameEnd end(name);
    return end.drop(".lto") && (isHex(end.rest(), 7) || isHex(end.rest(), 16));
}

bool isVersion(std::string_view name) {
    const auto dot = name.find('.');
    return dot != std::string_view::npos && isNumber(name.substr(0, dot)) && isNumber(name.substr(dot + 1, 1));
}

/// From Warp 1.2. A hit needs only the binary to exist, so that goes first.
bool gatherModule(EntryFiles& entry) {
    // Without the hash or Warp's notes, wp_solver/wp_solver.cu may well be someone's own work.
    NameEnd hashed(entry.name());
    const auto isNotes = [&](const FolderChild& child) {
        return child.name == entry.name() + ".meta" || child.name == "module_codegen.meta";
    };
    if (!(hashed.dropHex(7) && hashed.drop("_")) &&
        std::none_of(entry.children().begin(), entry.children().end(), isNotes))
        return false;
    bool isForGpu = false;
    for (const std::string& stem : {entry.name(), std::string("module_codegen")}) {
        for (const FolderChild& child : entry.children()) {
            NameEnd end(child.name);
            const bool isObject =
                end.drop(".o") && (end.rest() == stem || (end.dropHex(8) && end.drop(".cpu") && end.rest() == stem));
            if (stemOfBinary(child.name) == stem)
                isForGpu |= entry.add(child.name);
            else if (isObject)
                entry.add(child.name);
        }
        entry.add(stem + ".meta");
        entry.add(stem + ".cpp");
        isForGpu |= entry.add(stem + ".cu");
    }
    return isForGpu;
}

/// Up to Warp 1.1. The hash makes it a hit, so that goes first. The source goes with the last target that it serves.
bool gatherFromBin(EntryFiles& entry, const std::string& stem) {
    entry.add(entry.name().substr(0, entry.name().rfind('.')) + ".hash");
    const auto siblings = entry.parent().namesStartingWith(stem + ".sm");
    const auto isOtherTarget = [&](const std::string& name) {
        return name != entry.name() && stemOfBinary(name) == stem;
    };
    if (!entry.add(entry.name()))
        return false;
    if (std::none_of(siblings.begin(), siblings.end(), isOtherTarget))
        entry.addFrom("gen", stem + ".cu");
    return true;
}

void readModule(const EntryFiles& entry, Reading& reading) {
    bool hasBinary = false;
    for (const EntryFile& file : entry.files()) {
        if (stemOfBinary(file.name)) {
            hasBinary = true;
            reading.addBareBinary(file);
        } else if (file.name.ends_with(".meta")) {
            reading.addJsonFacts(file.name, asText(reading.load(file)));
        } else if (file.name.ends_with(".cu")) {
            reading.addSource(&file);
        }
    }
    if (!hasBinary)
        throw badInput("The module has a source but no binary.");
}

class WarpReader final : public Reader {
public:
    WarpReader() : Reader({Tool::Warp, "warp"}) {}

    std::vector<fs::path> places() const override { return placesWith("WARP_CACHE_PATH", userCacheFolder() / "warp"); }

    Role roleOf(const Folder& /*cache*/, Subpath subpath, const FolderChild& child) const override {
        const bool isWarps = child.name.starts_with(modulePrefix);
        if (!subpath.empty()) {
            const bool fits = subpath.front() == "bin" ? isWarps && stemOfBinary(child.name) : isLtoName(child.name);
            return child.isFile() && fits ? Role::Entry : Role::Unrelated;
        }
        if (!child.isFolder())
            return Role::Unrelated;
        if (isWarps)
            return isStaging(child.name) ? Role::Auxiliary : Role::Entry;
        if (isAmong(child.name, {"bin", "lto"}))
            return Role::Subfolder;
        if (child.name == "gen")
            return Role::Auxiliary;
        return isVersion(child.name) ? Role::InnerCache : Role::Unrelated;
    }

    bool gather(EntryFiles& entry) const override {
        if (entry.ownFolder())
            return gatherModule(entry);
        if (const auto stem = stemOfBinary(entry.name()))
            return gatherFromBin(entry, std::string(*stem));
        if (!entry.add(entry.name()))
            return false;
        const std::string hash = entry.name().substr(0, entry.name().rfind('.'));
        entry.add(hash + ".meta");
        entry.add(hash + "_fatbin.lto");
        return true;
    }

    void read(const EntryFiles& entry, Reading& reading) const override {
        if (entry.ownFolder()) {
            NameEnd end(std::string_view(entry.name()).substr(modulePrefix.size()));
            const std::string_view whole = end.rest();
            reading.item.sourceName = end.dropHex(7) && end.drop("_") ? end.rest() : whole;
            readModule(entry, reading);
        } else if (const auto stem = stemOfBinary(entry.name())) {
            reading.item.sourceName = stem->substr(std::min(modulePrefix.size(), stem->size()));
            reading.addBareBinary(entry.mainFile());
            const FolderChild binary{entry.name(), NodeKind::File};
            EntryFiles shared(entry.parent(), binary);
            if (reading.wantsContents() && shared.addFrom("gen", std::string(*stem) + ".cu"))
                reading.addSource(&shared.files().front());
        } else {
            reading.item.sourceName = "LTO";
            reading.addFact("format", "LTO-IR");
            if (entry.mainFile().status.bytes == 0)
                throw badInput("The file is empty.");
        }
    }
};

} // namespace

const Reader& warpReader() {
    static const WarpReader reader;
    return reader;
}

} // namespace kp::foreign
