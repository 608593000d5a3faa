#include "core/program/program_link.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/program/link_errors.h"
#include "core/program/runtime_objects.h"

#include <set>

namespace kp {
namespace {

struct NvidiaLibrary {
    std::string_view prefix; ///< Of its functions, before a capital letter.
    std::string_view name;
};

/// A longer prefix comes before its start.
constexpr std::array<NvidiaLibrary, 12> nvidiaLibraries{{{"cublasLt", "cublasLt"},
                                                         {"cublas", "cublas"},
                                                         {"cudnn", "cudnn"},
                                                         {"cufft", "cufft"},
                                                         {"curand", "curand"},
                                                         {"cusolver", "cusolver"},
                                                         {"cusparse", "cusparse"},
                                                         {"nccl", "nccl"},
                                                         {"nvrtc", "nvrtc"},
                                                         {"nvml", "nvidia-ml"},
                                                         {"cuda", "cudart"},
                                                         {"cu", "cuda"}}};

/// Null for a name that is none of NVIDIA's, such as that of a C++ function.
const NvidiaLibrary* libraryWith(std::string_view function) {
    const auto* library = std::ranges::find_if(nvidiaLibraries, [&](const NvidiaLibrary& each) {
        return function.starts_with(each.prefix) && function.size() > each.prefix.size() &&
               std::isupper(static_cast<unsigned char>(function[each.prefix.size()])) != 0;
    });
    return library != nvidiaLibraries.end() && isIdentifier(function) ? library : nullptr;
}

bool namesNvidiaLibrary(std::string_view option) {
    return std::ranges::any_of(nvidiaLibraries, [&](const NvidiaLibrary& each) {
        return option == fmt::format("-l{}", each.name) || option == fmt::format("-l{}_static", each.name);
    });
}

class Linker {
public:
    Linker(const LinkRequest& request, std::stop_token stop) : m_request(request), m_stop(std::move(stop)) {}

    LinkResult link() {
        const Toolkit& toolkit = m_request.environment.toolkit.required();
        const bool isStandIn = m_request.runtime == Runtime::StandIn;
        m_command = {toolkit.requiredNvcc()};
        m_command.insert(m_command.end(), m_request.objects.begin(), m_request.objects.end());
        std::ranges::copy_if(m_request.options, std::back_inserter(m_command),
                             [&](const std::string& option) { return !isStandIn || !namesNvidiaLibrary(option); });
        if (m_request.linksSeparately && !linkDeviceCode())
            return std::move(m_result);
        m_command.insert(m_command.end(), {"--no-device-link", "--output-file", linkedProgramIn(m_request.folder),
                                           "-Xcompiler=-fopenmp", "-Xlinker=--as-needed"});
        if (!m_request.runtimeObject.empty()) {
            m_command.emplace_back(isStandIn ? "--cudart=none" : "-Xlinker=--wrap=__cudaPushCallConfiguration");
            addFile(".o", m_request.runtimeObject);
        }

        for (;;) {
            const bool isLinked = run(m_command);
            if (isLinked)
                m_result.executable = OpenFile(linkedProgramIn(m_request.folder)).readAll(limits::binaryImageBytes);
            std::set<std::string> names = undefinedNamesIn(m_result.log);
            std::erase_if(names, [&](const std::string& name) { return m_supplied.contains(name); });
            if (isLinked || !(isStandIn ? standInFor(names) : addLibrariesFor(names)))
                return std::move(m_result);
        }
    }

private:
    bool run(const std::vector<std::string>& command) {
        ToolResult ended = m_request.folder.run(command, m_stop);
        m_result.log = std::move(ended.output);
        return ended.succeeded;
    }

    /// nvcc leaves this step out of a link without its own runtime.
    bool linkDeviceCode() {
        const std::string object = m_request.folder.path() / "device.o";
        std::vector<std::string> command = m_command;
        command.insert(command.end(), {"--device-link", "--output-file", object});
        m_command.insert(m_command.end(), {object, "-lcudadevrt"});
        return run(command);
    }

    void addFile(std::string_view ending, ByteView contents) {
        m_command.push_back(m_request.folder.path() / fmt::format("part{}{}", m_command.size(), ending));
        writeFileAtomically(m_command.back(), contents, FileRole::Disposable);
    }

    bool addLibrariesFor(const std::set<std::string>& names) {
        const std::size_t known = m_supplied.size();
        for (const std::string& name : names) {
            if (const NvidiaLibrary* library = libraryWith(name); library != nullptr && library->name != "cudart") {
                m_supplied.insert(name);
                m_command.push_back(fmt::format("-l{}", library->name));
            }
        }
        return m_supplied.size() > known;
    }

    /// An absent function is refused when it is called, since many programs name ones that they never reach.
    bool standInFor(const std::set<std::string>& names) {
        const auto isOfBlas = [](const std::string& name) { return name.starts_with("cublas"); };
        if (std::ranges::any_of(names, isOfBlas) && !std::exchange(m_hasBlas, true)) {
            addFile(".o", runtimeObject(RuntimePart::Blas, m_request.environment, m_request.compiler, m_stop));
            return true;
        }
        std::string stubs;
        for (const std::string& name : names) {
            const bool isPerThread = name.ends_with("_ptsz") || name.ends_with("_ptds");
            const std::string plain = isPerThread ? name.substr(0, name.rfind('_')) : name;
            if ((libraryWith(name) == nullptr && !isPerThread) || !isIdentifier(name))
                continue;
            if (m_supplied.insert(plain).second) {
                stubs += fmt::format("__attribute__((weak)) void {}(void) {{ kernelpadRefuse(\"{}\"); }}\n", plain,
                                     plain.substr(0, plain.find("_v")));
            }
            if (!isPerThread) {
                m_result.refusedFunctions.push_back(plain.substr(0, plain.find("_v")));
                continue;
            }
            m_supplied.insert(name);
            m_command.push_back(fmt::format("-Xlinker=--defsym={}={}", name, plain));
            if (m_supplied.insert("kernelpadHasPerThreadStreams").second)
                stubs += "const char kernelpadHasPerThreadStreams = 1;\n";
        }
        if (!stubs.empty())
            addFile(".c", asBytes("void kernelpadRefuse(const char*);\n" + stubs));
        return !stubs.empty();
    }

    const LinkRequest& m_request;
    std::stop_token m_stop;
    std::vector<std::string> m_command;
    std::set<std::string> m_supplied;
    bool m_hasBlas = false;
    LinkResult m_result;
};

} // namespace

Bytes mainRuntimeObject(const Environment& environment, const std::string& compiler, Runtime runtime,
                        const BuildOptions& options, const std::stop_token& stop) {
    if (runtime == Runtime::Nvidia && !cuptiHeaderFolder(environment.toolkit.required()))
        return {};
    const bool hasSanitizer = contains(join(options.extraOptions, " "), "-fsanitize");
    const RuntimePart standIn = hasSanitizer ? RuntimePart::StandInBesideSanitizer : RuntimePart::StandIn;
    return runtimeObject(runtime == Runtime::Nvidia ? RuntimePart::Watcher : standIn, environment, compiler, stop);
}

LinkResult linkProgram(const LinkRequest& request, const std::stop_token& stop) {
    return Linker(request, stop).link();
}

} // namespace kp
