#include "core/exports/export.h"

#include "core/base/embedded.h"
#include "core/base/text.h"
#include "core/exports/cuda_code.h"
#include "core/exports/python_code.h"
#include "core/remote/remote_devices.h"

namespace kp {
namespace {

using namespace exports;

std::string buildCommand(const ExportLayout& layout, const fs::path& file) {
    std::vector<std::string> words = nvccWords(layout, layout.folder().filename());
    if (std::ranges::none_of(words, [](const std::string& word) { return word.starts_with("-gencode"); }))
        words.emplace_back("-arch=native");
    words.insert(words.begin(), "nvcc");
    words.insert(words.end(), {file.filename(), "-o", file.stem()});
    std::ranges::transform(words, words.begin(), shellWord);
    return fmt::format("{} && ./{}", join(words, " "), words.back());
}

std::string standaloneProgram(const ExportLayout& layout, const fs::path& file) {
    std::string body;
    std::string names;
    std::string saves;
    for (const ExportedBuffer& buffer : layout.buffers()) {
        body += fmt::format("exported::Buffer {} = exported::load({}{}); // {}\n", buffer.name, buffer.spec.bytes(),
                            buffer.isZero() ? "" : fmt::format(", folder + \"/{}.bin\"", buffer.name),
                            buffer.spec.description());
        names += buffer.name + ", ";
        saves += buffer.isOutput ? fmt::format("exported::save({0}, folder + \"/{0}.out.bin\");\n", buffer.name) : "";
    }
    body += fmt::format("exported::launch({}nullptr);\nexported::check(cudaDeviceSynchronize());\n{}", names, saves);
    return fmt::format(R"(// {} with the launch and the data that it had in Kernelpad.
// {}
{}
{}
int main(int wordCount, char** commandWords) try {{
    const std::string folder = wordCount > 1 ? commandWords[1] : {};
{}}} catch (const std::exception& failure) {{
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}}
)",
                       literalOf(layout.run().build->sourcePath.filename().native()),
                       replaceAll(buildCommand(layout, file), "\n", " "),
                       launchingCode(layout, layout.folder().filename()), embeddedText("resources/export/files.cuh"),
                       literalOf(layout.folder().filename().native()), indented(body));
}

} // namespace

std::string exportRun(const RunRequest& run, ExportForm form, const fs::path& file) {
    const char* ending = form == ExportForm::Cuda ? ".cu" : ".py";
    if (file.extension() != ending)
        throw badInput("The name of a {} export must end in {}.", nameOf(form), ending);
    if (form != ExportForm::Cuda && isAmong(file.stem().string(), {"cupy", "numpy", "torch"}))
        throw badInput("A script named {} would import itself. Choose another name.", file.filename().string());
    const ExportLayout layout(run, file);
    const std::string text = form == ExportForm::Cuda
                                 ? standaloneProgram(layout, file)
                                 : (form == ExportForm::CuPy ? cupyScript(layout) : torchScript(layout));
    layout.writeFolder();
    if (form == ExportForm::Torch)
        writeFileAtomically(layout.folder() / "extension.cu", asBytes(torchExtension(layout)));
    writeFileAtomically(file, asBytes(text));
    return form == ExportForm::Cuda ? buildCommand(layout, file) : "python3 " + shellWord(file.filename().native());
}

} // namespace kp
