#pragma once

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cache/foreign/change_watch.h"
#include "core/cache/foreign/entry_files.h"
#include "core/cache/foreign/names.h"
#include "core/cache/item.h"

namespace kp::foreign {

class Reader;

/// What an entry's contents say about whose it is.
enum class Evidence {
    None,    ///< Only its name fits. It counts where the folder is known to be that tool's cache.
    For,     ///< Even if it is damaged.
    Against, ///< It is something else under a fitting name.
};

/// What one thread keeps from one entry to the next.
struct ReadContext {
    Bytes buffer;
    SourceWatch sources;
};

/// Takes what a reader finds in one entry: for a list, or with `contents` for someone who looks inside.
class Reading {
public:
    explicit Reading(ReadContext& context, ItemContents* contents = nullptr)
        : m_context(context), m_contents(contents) {}

    /// Damage ends up in `item`, and is not thrown.
    void run(const Reader& reader, const EntryFiles& entry);

    /// Valid until the next load. Of a huge file it gives only the start, and isPartial() then says so.
    ByteView load(const EntryFile& file);
    ByteView loadStart(const EntryFile& file);
    /// Throws Error for a file over the limit of a cache entry.
    ByteView loadWhole(const EntryFile& file);
    bool isPartial() const { return m_isPartial; }

    /// A CUBIN, PTX or fatbin, from the latest load. Anything else is damage.
    void addBinary(ByteView binary);
    /// Loads a file that is a binary with no framing. Being one is evidence for the entry.
    void addBareBinary(const EntryFile& file);

    bool wantsContents() const { return m_contents != nullptr; }
    /// Takes null for a file that is absent.
    void addSource(const EntryFile* file);
    void addSource(std::string name, std::string_view text);
    void addFact(std::string name, std::string_view text);
    /// Takes each member of a JSON object that has a value as a fact. Anything but an object is damage.
    void addJsonFacts(std::string_view fileName, std::string_view text,
                      std::initializer_list<std::string_view> firstNames = {});

    /// The first problem is the one that is kept.
    void markDamaged(std::string problem);
    /// Marks the item as stale unless the file still is as it was.
    bool requireUnchanged(const Dependency& dependency);

    CacheItem item;
    Evidence evidence = Evidence::None;
    SourceWatch::Mask sourceMask = 0; ///< The files outside the cache that its state depends on.

private:
    ReadContext& m_context;
    ItemContents* m_contents;
    bool m_isPartial = false;
};

/// NVIDIA's input for link-time optimisation. Its format is not published, so no more than this is read.
bool isLtoIr(ByteView start);

/// What a name means in a tool's layout.
enum class Role {
    Unrelated,
    Entry,      ///< An entry's main file or its folder, if the contents agree.
    Subfolder,  ///< A folder on the way to entries.
    Auxiliary,  ///< The tool's own, but no entry: side files, locks, work in progress.
    InnerCache, ///< The cache itself, seen from the folder that the tool keeps it in.
};

/// The names of the folders that lead from a cache's top to a child.
using Subpath = std::span<const std::string>;

enum class Removal {
    FileByFile,
    AndEmptySubfolders,
    AfterRenaming, ///< The tool fails on a folder that is partly gone.
    WholeCache,
};

struct ReaderTraits {
    Tool tool = Tool::Loose;
    std::string_view parentName; ///< Of the folder that holds its InnerCache.
    Removal removal = Removal::FileByFile;
    bool isProvable = true; ///< False where any binary would pass for an entry.
};

/// All that is known of one tool's cache. A reader has no state, and removes nothing itself.
class Reader {
public:
    explicit Reader(ReaderTraits readerTraits) : traits(readerTraits) {}
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    virtual ~Reader() = default;

    /// Its default places and where its variables point, whether or not they exist.
    virtual std::vector<fs::path> places() const = 0;

    /// By name and kind alone.
    virtual Role roleOf(const Folder& cache, Subpath subpath, const FolderChild& child) const = 0;

    /// Adds the entry's files in the order in which they can safely go. False if it proves to be no entry.
    virtual bool gather(EntryFiles& entry) const { return entry.add(entry.name()); }

    /// May throw Error, which makes the entry damaged.
    virtual void read(const EntryFiles& entry, Reading& reading) const = 0;

    /// True where even sound entries do not show that this folder may be purged.
    virtual bool needsNaming(const Folder& /*cache*/) const { return false; }

    const ReaderTraits traits;
};

/// Every tool's but the loose one. No two give the same name the role of an entry.
std::span<const Reader* const> toolReaders();
const Reader& readerOf(Tool tool);

const Reader& kernelpadReader();
const Reader& cupyReader();
const Reader& pycudaReader();
const Reader& warpReader();
const Reader& tritonReader();
const Reader& inductorReader();
const Reader& jiteratorReader();
const Reader& finiteVolumeReader();
const Reader& deepGemmReader();
const Reader& cudaCoreReader();
const Reader& numbaReader();
const Reader& driverReader();
const Reader& looseReader();

/// For the two tools that wrap a binary in bytes of their own. Each sets the evidence if the file has that framing,
/// and then adds what is inside.
void readCupyFraming(ByteView file, Reading& reading);
void readDriverFraming(ByteView file, Reading& reading);

/// The file at the top of a ComputeCache that lists its entries.
inline constexpr const char* driverIndexName = "index";

/// `usual`, after the folder that the variable names, if it is set.
std::vector<fs::path> placesWith(const char* variable, fs::path usual);

} // namespace kp::foreign
