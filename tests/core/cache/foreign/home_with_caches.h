#pragma once

#include "core/cache/purge.h"
#include "core/cache/scan.h"
#include "tests/support/sandbox.h"

#include <map>

namespace kp::test {

/// Every path under a folder, with a file's contents or a link's target.
using Snapshot = std::map<std::string, std::string>;

/// A home folder in which every tool has a cache at its usual place. While it lives it is this process's home, and no
/// variable points at another cache. The caches of CuPy, PyCUDA, Triton, numba-cuda and the driver are real ones.
class HomeWithCaches {
public:
    HomeWithCaches();
    HomeWithCaches(const HomeWithCaches&) = delete;
    HomeWithCaches& operator=(const HomeWithCaches&) = delete;
    ~HomeWithCaches();

    /// Paths are relative to the home. Its parent is the sandbox, so "../x" is outside it and still temporary.
    fs::path path(const fs::path& relative = {}) const;
    fs::path write(const fs::path& relative, std::string_view contents) const;
    std::string read(const fs::path& relative) const;
    void copy(const fs::path& from, const fs::path& to) const;
    void setVariable(const char* name, const std::string& value);

    std::vector<CacheItem> list(const fs::path& relative, std::optional<Tool> tool = {}) const;
    /// Those that are found by themselves, and FiniteVolumeGPU's.
    std::vector<CacheRoot> allRoots() const;
    Snapshot snapshot() const;

    static fs::path placeOf(Tool tool);

    std::string cubin; ///< Of `inc(int*)`, for sm_90, with C linkage.
    std::string ptx;

private:
    void fill();

    Sandbox m_sandbox;
    std::map<std::string, std::optional<std::string>> m_formerVariables;
};

inline const std::string hex32(32, 'a');
inline const std::string hex40(40, 'b');
inline const std::string tritonKey = "X7LBKRVHYCKX5FRRHFSGYOARSB7S4MPNCQMWV2QLPDMHCBTCGIJQ";
inline const std::string cupyName = "a221f81b05ebab618316082e3e94507dd5e659a6.cubin";
inline const std::string deepGemmName = "kernel.gemm." + hex32;

/// Throws where there is none whose path has that part.
const CacheItem& itemAt(const std::vector<CacheItem>& items, std::string_view part);
/// "cupy ok sm_90 name name" for each, sorted, one to a line.
std::string describe(const std::vector<CacheItem>& items);
PurgePlan planAll(std::vector<CacheItem> items, Chosen how = Chosen::InBulk);
/// The paths that `after` lacks or that differ in it, one to a line.
std::string lostFrom(const Snapshot& before, const Snapshot& after);

} // namespace kp::test
