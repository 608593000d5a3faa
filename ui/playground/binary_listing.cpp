#include "ui/playground/binary_listing.h"

#include "core/base/text.h"
#include "ui/kit/code/source_editor.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

std::shared_ptr<const BinaryImage> machineCodeOf(const Build& build) {
    return std::make_shared<const BinaryImage>(BinaryImage{.target = build.target.name(), .cubin = build.cubin});
}

BinaryListing::BinaryListing(Workspace& workspace, const Session& session, Environment environment, QObject* parent)
    : QObject(parent), m_workspace(workspace), m_session(session), m_environment(std::move(environment)) {
    connect(&session, &Session::compileChanged, this, &BinaryListing::refresh);
    connect(&session, &Session::kernelChanged, this, &BinaryListing::scrollToKernel);
}

void BinaryListing::refresh() {
    const std::shared_ptr<const Build> build = m_workspace.isBinary() ? m_session.build() : nullptr;
    if (const std::string id = build ? build->id : ""; std::exchange(m_listedBuild, id) == id)
        return;
    const std::stop_token request = m_request.renew();
    if (!build)
        return;
    if (!build->ptx.empty())
        return list(withLongLinesBroken(build->ptx), "PTX");
    list("// Disassembling…\n", "SASS");
    m_queue.post(
        request,
        [this, build, request] {
            return withLongLinesBroken(disassemble(m_environment, *machineCodeOf(*build), request));
        },
        [this](const std::string& listing) { list(listing, "SASS"); },
        [this](const Error& failure) {
            const std::string reason = replaceAll(replaceAll(failure.what(), "\n", "\n// "), ". ", ".\n// ");
            list("// The SASS cannot be shown, but the kernel can be run.\n// " + reason, "SASS");
        });
}

void BinaryListing::list(const std::string& text, const QString& language) {
    m_workspace.source().showListing(text, language);
    m_kernelInView.clear();
    scrollToKernel();
}

void BinaryListing::scrollToKernel() {
    const Kernel* kernel = m_workspace.isBinary() ? m_session.kernel() : nullptr;
    if (kernel == nullptr || std::exchange(m_kernelInView, kernel->symbol) == kernel->symbol)
        return;
    SourceEditor& editor = *m_workspace.source().editor();
    const std::string_view text = editor.contents();
    const std::string_view part =
        m_session.build()->ptx.empty() ? sassOfKernel(text, kernel->symbol) : ptxOfKernel(text, kernel->symbol);
    if (part.empty())
        return;
    const auto line = static_cast<int>(std::count(text.data(), part.data(), '\n'));
    editor.goTo(line + 1, 1);
    editor.setFirstVisibleLine(line);
}

} // namespace kp::ui
