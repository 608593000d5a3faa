#include "core/remote/portable.h"

#include "core/base/scratch_folder.h"
#include "core/base/text.h"
#include "core/base/tool_run.h"
#include "core/base/user_folders.h"

#include <fcntl.h>

namespace kp {

namespace {

constexpr const char* folderName = "kpad-" KERNELPAD_VERSION;

constexpr std::string_view launcher = R"sh(#!/bin/sh
# The libraries go to the loader and not into the environment, so that programs which kpad starts keep their own.
KERNELPAD_LAUNCHER=$(readlink -f -- "$0")
export KERNELPAD_LAUNCHER
lib=${KERNELPAD_LAUNCHER%/bin/*}/lib
export GCONV_PATH="$lib/gconv"
exec "$lib/LOADER" --library-path "$lib" "$lib/kpad" "$@"
)sh";

/// The driver and NVRTC ask for these, and they must match the C library.
constexpr std::array companionsOfLibc{"libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"};

/// The encodings of text files, each with the module that iconv() loads for it. These too must match the C library.
constexpr std::array<std::pair<const char*, const char*>, 4> converters{
    {{"UTF-16LE", "UTF-16"}, {"UTF-16BE", "UTF-16"}, {"CP1252", "CP1252"}, {"ISO-8859-1", "ISO8859-1"}}};

void addConverters(const fs::path& from, const fs::path& to) {
    fs::create_directories(to);
    std::string list;
    for (const auto& [encoding, module] : converters) {
        const std::string file = fmt::format("{}.so", module);
        fs::copy_file(from / file, to / file, fs::copy_options::skip_existing);
        list += fmt::format("module {0}// INTERNAL {1} 1\nmodule INTERNAL {0}// {1} 1\n", encoding, module);
    }
    writeFileAtomically(to / "gconv-modules", asBytes(list));
}

std::string outputOf(const std::vector<std::string>& command, const std::stop_token& stop) {
    ToolResult result = runTool(command, {.stop = stop});
    if (!result.succeeded)
        throw systemFailure("{} failed: {}", command.front(), trim(result.output));
    return std::move(result.output);
}

std::vector<fs::path> librariesOf(const fs::path& program, const std::stop_token& stop) {
    const std::string listing = outputOf({"ldd", program}, stop);
    std::vector<fs::path> libraries;
    for (const std::string_view line : splitLines(listing)) {
        const std::size_t start = line.find('/');
        if (start != std::string_view::npos)
            libraries.emplace_back(line.substr(start, line.rfind(" (") - start));
    }
    return libraries;
}

/// As links, which tar follows.
void layOut(const fs::path& program, const fs::path& folder, const std::stop_token& stop) {
    fs::create_directories(folder / "bin");
    fs::create_directories(folder / "lib");
    fs::create_symlink(program, folder / "lib/kpad");
    std::string loader;
    std::vector<fs::path> libraries = librariesOf(program, stop);
    const auto libc = std::ranges::find(libraries, "libc.so.6", &fs::path::filename);
    const fs::path libcFolder = libc != libraries.end() ? libc->parent_path() : fs::path();
    std::ranges::transform(companionsOfLibc, std::back_inserter(libraries),
                           [&](const char* name) { return libcFolder / name; });
    for (const fs::path& library : libraries) {
        const fs::path link = folder / "lib" / library.filename();
        if (library.filename().string().starts_with("ld-"))
            loader = library.filename();
        if (fs::exists(library) && !fs::exists(link))
            fs::create_symlink(library, link);
    }
    if (loader.empty())
        throw systemFailure("The loader of {} was not found.", program.string());
    addConverters(libcFolder / "gconv", folder / "lib/gconv");
    writeFileAtomically(folder / "bin/kpad", asBytes(replaceAll(launcher, "LOADER", loader)));
    fs::permissions(folder / "bin/kpad", fs::perms{0755});
}

} // namespace

void writePortableArchive(const Environment& environment, const fs::path& archive, const std::stop_token& stop) {
    if (!archive.string().ends_with(".tar.gz") && !archive.string().ends_with(".tgz"))
        throw badInput("{} must end in .tar.gz.", quote(archive.string()));
    const ScratchFolder scratch;
    const fs::path program = environment.workerCommand.front();
    if (environmentVariable("KERNELPAD_LAUNCHER") == program.string())
        fs::create_directory_symlink(program.parent_path().parent_path(), scratch.path() / folderName);
    else
        layOut(program, scratch.path() / folderName, stop);
    const fs::path packed = scratch.path() / "packed";
    outputOf({"tar", "--create", "--gzip", "--dereference", "--owner=0", "--group=0", "--file", packed, "--directory",
              scratch.path(), folderName},
             stop);
    constexpr std::uint64_t mostBytes = 1U << 30U;
    writeFileAtomically(archive, asBytes(readFile(packed, mostBytes)));
}

RemoteDevice installOn(const Environment& environment, RemoteDevice device, const std::stop_token& stop) {
    if (device.sshHost.empty()) {
        throw badInput(
            "{} is a command, so Kernelpad cannot copy to it. Write an archive with 'kpad device pack kpad.tar.gz', "
            "unpack it there, and name its bin/kpad in the command.",
            device.name);
    }
    const ScratchFolder scratch;
    const fs::path archive = scratch.path() / "kpad.tar.gz";
    writePortableArchive(environment, archive, stop);
    const FileDescriptor input(::open(archive.c_str(), O_RDONLY | O_CLOEXEC));
    if (!input)
        throwErrno();
    // The former copy stays until the new one has run. The host's own shell may be of any kind, hence sh.
    const std::string script = fmt::format(
        "set -e; mkdir -p .local/share/kernelpad; cd .local/share/kernelpad; new=$(mktemp -d copy.XXXXXX); "
        "trap \"rm -rf $new\" EXIT; tar -xzf - -C $new; $new/{0}/bin/kpad --version; rm -rf {0}; mv $new/{0} {0}",
        folderName);
    ChildProcess copy(device.sshCommand("sh -c " + shellWord(script)), input);
    while (!copy.waitForEnd(std::chrono::milliseconds(50)))
        throwIfStopped(stop);
    if (copy.hasSucceeded() != true)
        throw missing("kpad could not be copied to {} ({}).", device.name, copy.finish());
    device.program = fmt::format("~/.local/share/kernelpad/{}/bin/kpad", folderName);
    return device;
}

} // namespace kp
