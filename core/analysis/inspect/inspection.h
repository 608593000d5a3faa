#pragma once

#include "core/binary/binary.h"
#include "core/cache/item.h"
#include "core/compile/build.h"
#include "core/project/project.h"
#include "core/worker/environment.h"

#include <stop_token>

/// Looking inside one cache item or binary, and comparing two. All of it blocks.
namespace kp {

/// A header that a build read, in the order in which the compiler met them.
struct IncludedFile {
    fs::path path;
    unsigned depth = 0; ///< 0 for the source itself.
    bool isToolkits = false;
    bool hasChanged = false; ///< Or is gone, since the build.
    std::string hash;        ///< Of the text that was compiled.
};

struct Inspection {
    std::string title;
    std::optional<CacheItem> item; ///< None for a file that was opened by its name.
    std::string problem;           ///< Why all or part of it could not be read.
    /// One line each, ready to show: compiler, defines, options, compile time, or another tool's notes.
    std::vector<NamedContents> facts;
    std::vector<BinaryImage> images; ///< For our own entries, with the kernels' true parameters and spills.
    std::vector<NamedContents> sources;
    std::vector<fs::path> files;

    // Only of our own entries.
    std::shared_ptr<const Build> build;
    std::vector<IncludedFile> includes;
};

/// Damage is a result. Throws Error for an item that is gone.
Inspection inspectItem(const Environment& environment, const CacheItem& item);
/// A CUBIN, PTX or fatbin, bare or in any tool's framing. Throws Error for a file that is none.
Inspection inspectFile(const Environment& environment, const fs::path& file);

/// Through nvdisasm. Throws Error where that is missing, saying how to get it, or where it fails.
/// The text has no addresses or padding, and labels count from each function's start, so that two compare well.
std::string disassemble(const Environment& environment, const BinaryImage& image, const std::stop_token& stop = {});

/// One kernel's part of what disassemble() gave, or of a PTX module. Empty where it has none.
std::string_view sassOfKernel(std::string_view sass, std::string_view symbol);
std::string_view ptxOfKernel(std::string_view ptx, std::string_view symbol);

/// Writes the image's CUBIN or its PTX, as the file's ending says. Throws Error where it has none.
void exportImage(const BinaryImage& image, const fs::path& file);

/// The settings that give this build again. Its `source` may no longer be what the file holds.
Project projectOf(const Build& build);

/// A row of two values, either of which may be empty.
struct Difference {
    std::string name;
    std::string left;
    std::string right;

    bool differs() const { return left != right; }
};

struct Comparison {
    std::vector<Difference> inputs;    ///< Tool, target, compiler, each define, option and header.
    std::vector<Difference> resources; ///< For each kernel: registers, shared, local, spills.
};

Comparison compare(const Inspection& left, const Inspection& right);

/// One row of two texts side by side. A line number counts from 1, and is 0 where that side has a gap.
struct AlignedLine {
    int left = 0;
    int right = 0;
    bool differs = false;
};

/// The lines are those of splitLines(). It stays quick on long texts that have little in common.
std::vector<AlignedLine> alignLines(std::string_view left, std::string_view right);

} // namespace kp
