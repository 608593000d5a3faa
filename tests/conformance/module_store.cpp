#include "tests/conformance/module_store.h"

#include "core/base/sha256.h"
#include "core/compile/kernel_list.h"
#include "core/worker/compiler_client.h"
#include "core/worker/environment.h"

namespace kp::test {
namespace {

CompileOutput compile(const CompileRequest& request) {
    CompilerClient compiler(Environment::detect().commandFor(WorkerRole::Compile));
    CompileOutput output = compiler.compile(request, {});
    if (!output.succeeded)
        throw badInput("{} does not compile:\n{}", request.sourcePath.string(), output.log);
    return output;
}

/// The product's own cache would compile a second time, for the names of parameters.
CompileOutput compileThroughCache(const CompileRequest& request, const std::string& id) {
    const char* folder = std::getenv("KERNELPAD_CONFORMANCE_CACHE");
    if (folder == nullptr)
        return compile(request);
    const fs::path ptxFile = fs::path(folder) / (id + ".ptx");
    const fs::path cubinFile = fs::path(folder) / (id + ".cubin");
    if (auto ptx = readFileIfPresent(ptxFile, UINT32_MAX)) {
        const std::string cubin = readFile(cubinFile, UINT32_MAX);
        CompileOutput output{.cubin = {cubin.begin(), cubin.end()}, .ptx = std::move(*ptx)};
        output.kernels = listKernels(output);
        return output;
    }
    CompileOutput output = compile(request);
    fs::create_directories(folder);
    writeFileAtomically(cubinFile, output.cubin, FileRole::Disposable);
    writeFileAtomically(ptxFile, asBytes(output.ptx), FileRole::Disposable);
    return output;
}

Build buildOf(const KernelFile& file, BuildMode mode, const Target& target) {
    const CompileRequest request{.sourcePath = file.path,
                                 .source = file.source,
                                 .target = target,
                                 .options = {.isDebug = mode == BuildMode::Debug}};
    const std::string id =
        ListHasher().add(file.path.string()).add(file.wholeText()).add(nameOf(mode)).add(target.name()).hex();
    CompileOutput output = compileThroughCache(request, id);
    return {.id = id,
            .target = target,
            .sourcePath = file.path,
            .options = request.options,
            .cubin = std::move(output.cubin),
            .ptx = std::move(output.ptx),
            .kernels = std::move(output.kernels)};
}

} // namespace

const Build& ModuleStore::build(const KernelFile& file, BuildMode mode) {
    std::unique_lock listing(m_mutex);
    std::shared_future<Build>& pending = m_builds[{file.path, mode}];
    if (!pending.valid())
        pending = std::async(std::launch::deferred, buildOf, file, mode, m_target);
    listing.unlock();
    return pending.get();
}

void ModuleStore::prepare(const KernelFile& file) {
    inParallel(buildModes.size(), buildModes.size(),
               [&](std::size_t mode, unsigned) { build(file, buildModes.at(mode)); });
}

LaunchPlan planOf(const Build& build, const KernelCase& kernel, const Arguments& arguments) {
    const Kernel& compiled = findKernel(build.kernels, kernel.name);
    LaunchPlan plan{{build.id, build.target, build.cubin, build.ptx, {}}};
    plan.calls = {{{.symbol = compiled.symbol,
                    .traits = compiled.traits,
                    .grid = kernel.size("grid"),
                    .block = kernel.size("block"),
                    .sharedBytes = kernel.number("shared", 0),
                    .parameters = {Bytes(sizeof(void*)), Bytes(sizeof(void*)), {}}}}};
    appendRaw(plan.calls.front().launch.parameters.back(), arguments.number);
    for (std::size_t index = 0; index < arguments.bufferWords.size(); ++index) {
        plan.buffers.push_back({.name = arguments.bufferNames.at(index),
                                .element = {"unsigned", 4, {{.scalar = Scalar::U32}}},
                                .shape = {arguments.bufferWords.at(index)}});
        plan.calls.front().buffers.push_back({.parameter = index, .buffer = index});
    }
    return plan;
}

void inParallel(std::size_t count, unsigned threads, const std::function<void(std::size_t, unsigned)>& work) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers;
    for (unsigned thread = 0; thread < threads; ++thread) {
        workers.push_back(std::async(std::launch::async, [&, thread] {
            for (std::size_t index = next++; index < count; index = next++)
                work(index, thread);
        }));
    }
    for (std::future<void>& worker : workers)
        worker.get();
}

} // namespace kp::test
