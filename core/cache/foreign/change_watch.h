#pragma once

#include "core/base/folder.h"
#include "core/source/source_files.h"

namespace kp::foreign {

/// Tells cheaply whether any of many files and folders has changed. It polls, since inotify runs out of watches and
/// misses what other machines write.
class ChangeWatch {
public:
    enum Urgency {
        EveryTime,
        InTurn, ///< Where there are thousands, each call looks at the next few.
    };

    struct Watched {
        std::string path;
        std::uint64_t stamp = 0;
    };

    /// Call it before the folder is listed.
    static Watched observe(const Folder& folder);
    /// It may be absent.
    static Watched observe(std::string path);

    void add(Watched watched, Urgency urgency);
    bool hasChanged();

private:
    /// One of m_inTurn. Its path is the start of the one before it, and then the next letters of m_pathEnds.
    struct Packed {
        std::uint64_t stamp = 0;
        std::uint32_t sharedLetters = 0;
        std::uint32_t ownLetters = 0;
    };

    struct Turn {
        std::size_t index = 0;
        std::size_t letter = 0;
        Watched watched;
    };

    const Watched& takeTurn();

    std::vector<Watched> m_everyTime;
    std::vector<Packed> m_inTurn;
    std::string m_pathEnds;
    std::string m_lastAdded;
    Turn m_turn;
    bool m_hasChanged = false;
};

/// What the sources and headers of our own entries hold now. Each is hashed once, and again after it has changed.
class SourceWatch {
public:
    /// A set of files, a bit for each, which is the same in every watch. Files share bits, so a set may seem to hold
    /// more than it does.
    using Mask = std::uint64_t;

    /// Also adds the file to `asked`.
    bool isUnchanged(const Dependency& dependency, Mask& asked);
    /// Forgets the files that were written, created or removed since they were hashed, and gives them.
    Mask forgetChanged();

private:
    struct Source {
        std::uint64_t stamp = 0;
        std::uint64_t hash = 0;
        Mask bit = 0;
    };

    std::unordered_map<std::string, Source> m_sources;
};

} // namespace kp::foreign
