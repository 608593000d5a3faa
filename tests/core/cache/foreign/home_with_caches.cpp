#include "tests/core/cache/foreign/home_with_caches.h"

#include "core/base/checksums.h"
#include "core/base/text.h"
#include "core/base/user_folders.h"
#include "core/cache/query.h"
#include "tests/core/cache/plain_entries.h"

namespace kp::test {

HomeWithCaches::HomeWithCaches() {
    for (const char* variable :
         {"XDG_CACHE_HOME", "CUPY_CACHE_DIR", "PYCUDA_CACHE_DIR", "WARP_CACHE_PATH", "TRITON_CACHE_DIR", "TRITON_HOME",
          "TORCHINDUCTOR_CACHE_DIR", "PYTORCH_KERNEL_CACHE_PATH", "NUMBA_CACHE_DIR", "DG_JIT_CACHE_DIR", "DG_CACHE_DIR",
          "CUDA_CACHE_PATH"})
        setVariable(variable, "");
    setVariable("HOME", path());
    setVariable("TMPDIR", path("tmp"));
    setVariable("LOGNAME", "ada");
    fill();
}

HomeWithCaches::~HomeWithCaches() {
    for (const auto& [name, value] : m_formerVariables) {
        if (value)
            qputenv(name.c_str(), value->c_str());
        else
            qunsetenv(name.c_str());
    }
}

fs::path HomeWithCaches::placeOf(Tool tool) {
    static const std::map<Tool, fs::path> places{{Tool::Kernelpad, ".cache/kernelpad"},
                                                 {Tool::CuPy, ".cupy/kernel_cache"},
                                                 {Tool::PyCuda, ".cache/pycuda/compiler-cache-v1"},
                                                 {Tool::Warp, ".cache/warp"},
                                                 {Tool::Triton, ".triton/cache"},
                                                 {Tool::Inductor, "tmp/torchinductor_ada"},
                                                 {Tool::Jiterator, ".cache/torch/kernels"},
                                                 {Tool::FiniteVolumeGpu, "GPUSimulators/cuda_cache"},
                                                 {Tool::DeepGemm, ".deep_gemm"},
                                                 {Tool::CudaCore, ".cache/cuda-python/program-cache"},
                                                 {Tool::Numba, ".cache/numba"},
                                                 {Tool::Driver, ".nv/ComputeCache"}};
    return places.at(tool);
}

void HomeWithCaches::fill() {
    using enum Tool;
    const fs::path samples = repositoryFile("tests/samples/caches");
    copy(samples / "cupy", placeOf(CuPy));
    copy(samples / "cupy-more", placeOf(CuPy));
    copy(samples / "pycuda", placeOf(PyCuda));
    copy(samples / "triton", placeOf(Triton));
    copy(samples / "triton" / tritonKey, placeOf(Inductor) / "triton/0" / tritonKey);
    copy(samples / "ComputeCache", placeOf(Driver));
    copy(samples / "numba", placeOf(Numba) / ("project_" + hex40));
    cubin = read(placeOf(PyCuda) / "6965d778403b1e6791ba5127c73bc219.cubin");
    ptx = read(placeOf(PyCuda) / "6965d778403b1e6791ba5127c73bc219.ptx");
    const std::string source = "__global__ void inc(int* p) { ++*p; }\n";
    const auto writeAll = [&](Tool tool, const std::map<std::string, std::string>& files) {
        for (const auto& [name, contents] : files)
            write(placeOf(tool) / name, contents);
    };
    writeAll(CuPy, {{hex32 + "_2.cubin", md5Hex(asBytes(cubin)) + cubin},
                    {hex32 + "_2.cubin.cu", source},
                    {"tmpk3x9a_q1", "being written"}});
    writeAll(Warp, {{"1.0.2/bin/wp_old.sm90.cubin", cubin},
                    {"1.0.2/bin/wp_old.sm90.hash", hex32},
                    {"1.0.2/bin/wp_old.sm70.ptx", ptx + '\0'},
                    {"1.0.2/bin/wp_old.sm70.hash", hex32},
                    {"1.0.2/gen/wp_old.cu", source},
                    {"1.4.2/wp_middle_4ad5711/module_codegen.sm90.cubin", cubin},
                    {"1.4.2/wp_middle_4ad5711/module_codegen.cu", source},
                    {"1.20.1/wp_new_a3fa6ba/wp_new_a3fa6ba.sm90.cubin", cubin},
                    {"1.20.1/wp_new_a3fa6ba/wp_new_a3fa6ba.sm90a.ptx", ptx + '\0'},
                    {"1.20.1/wp_new_a3fa6ba/wp_new_a3fa6ba.cu", source},
                    {"1.20.1/wp_new_a3fa6ba/wp_new_a3fa6ba.meta", R"({"inc_smem_bytes": 16})"},
                    {"1.20.1/wp_new_bb02a99/wp_new_bb02a99.cpp", "// for the CPU"},
                    {"1.20.1/wp_new_bb02a99/wp_new_bb02a99.cpuddf7eea2.o", "object"},
                    {"1.20.1/wp_new_c0ffee1_p77_t5/wp_new_c0ffee1.sm90.cubin", cubin}});
    writeAll(Triton, {{std::string(52, 'H') + "/__triton_launcher.so", "host code"},
                      {"../override/" + tritonKey + "/double_all.ptx", ptx}});
    writeAll(Inductor, {{"locks/a.lock", ""}, {"ab/cab" + std::string(49, 'x') + ".py", "import torch"}});
    writeAll(Jiterator, {{"erfinv_arch9.0_nvrtc12.8_sass_5120_" + hex40, cubin},
                         {"erf_arch9.0_nvrtc12.8_sass_5120_" + hex40 + "_tmp_77", cubin}});
    writeAll(FiniteVolumeGpu, {{"cuda/SWE2D_HLL_" + hex32 + '_' + hex32 + ".cu", cubin},
                               {"cuda/SWE2D_HLL_" + hex32 + '_' + hex32 + ".cu.txt", "#define BLOCK_WIDTH 16\n"},
                               {"../cuda/SWE2D_HLL.cu", source},
                               {"../__init__.py", ""}});
    writeAll(DeepGemm, {{"cache/" + deepGemmName + "/kernel.cubin", cubin},
                        {"cache/" + deepGemmName + "/kernel.cu", source},
                        {"tmp/77-abc/kernel.cubin", cubin}});
    writeAll(CudaCore, {{"entries/c5/" + std::string(62, 'c'), cubin}, {"tmp/entry-x1", cubin}});
    Cache(path(placeOf(Kernelpad))).store(entryNamed("ours"));
}

fs::path HomeWithCaches::path(const fs::path& relative) const {
    return absolutePath(m_sandbox.folder() / "home" / relative);
}

fs::path HomeWithCaches::write(const fs::path& relative, std::string_view contents) const {
    return m_sandbox.write(path(relative), contents);
}

std::string HomeWithCaches::read(const fs::path& relative) const {
    return m_sandbox.read(path(relative));
}

void HomeWithCaches::copy(const fs::path& from, const fs::path& to) const {
    fs::create_directories(path(to).parent_path());
    fs::copy(path(from), path(to), fs::copy_options::recursive);
}

void HomeWithCaches::setVariable(const char* name, const std::string& value) {
    m_formerVariables.try_emplace(name, environmentVariable(name));
    qputenv(name, value.c_str());
}

std::vector<CacheItem> HomeWithCaches::list(const fs::path& relative, std::optional<Tool> tool) const {
    return listItems({{path(relative), tool}});
}

std::vector<CacheRoot> HomeWithCaches::allRoots() const {
    std::vector<CacheRoot> roots = findCacheRoots(path(placeOf(Tool::Kernelpad)));
    roots.push_back({path(placeOf(Tool::FiniteVolumeGpu))});
    return roots;
}

Snapshot HomeWithCaches::snapshot() const {
    Snapshot nodes;
    for (const fs::directory_entry& node : fs::recursive_directory_iterator(m_sandbox.folder())) {
        std::string& contents = nodes[node.path().lexically_relative(path())];
        if (node.is_symlink())
            contents = "-> " + fs::read_symlink(node).string();
        else if (node.is_regular_file())
            contents = m_sandbox.read(node);
    }
    return nodes;
}

const CacheItem& itemAt(const std::vector<CacheItem>& items, std::string_view part) {
    const auto item = std::find_if(items.begin(), items.end(),
                                   [&](const CacheItem& each) { return contains(each.path().native(), part); });
    if (item == items.end())
        throw std::runtime_error(fmt::format("No item has {} in its path, among:\n{}", part, describe(items)));
    return *item;
}

std::string describe(const std::vector<CacheItem>& items) {
    std::vector<std::string> lines;
    lines.reserve(items.size());
    for (const CacheItem& item : items) {
        lines.emplace_back(trim(
            fmt::format("{} {} {} {}", nameOf(item.tool), nameOf(item.state), item.target, join(item.kernels, "; "))));
    }
    std::sort(lines.begin(), lines.end());
    return join(lines, "\n");
}

PurgePlan planAll(std::vector<CacheItem> items, Chosen how) {
    const auto kept = std::make_shared<const std::vector<CacheItem>>(std::move(items));
    PurgePlan plan = planPurge(selectAll(*kept), selectAll(*kept), how);
    plan.owner = kept;
    return plan;
}

std::string lostFrom(const Snapshot& before, const Snapshot& after) {
    std::vector<std::string> lost;
    for (const auto& [path, contents] : before) {
        if (!after.contains(path) || after.at(path) != contents)
            lost.push_back(path);
    }
    return join(lost, "\n");
}

} // namespace kp::test
