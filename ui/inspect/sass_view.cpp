#include "ui/inspect/sass_view.h"

#include "ui/kit/code/code_view.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>

namespace kp::ui {

void explainMissingSass(Placeholder& placeholder, const Error& failure) {
    const bool isAbsent = failure.kind() == ErrorKind::Missing;
    placeholder.showNote(isAbsent ? SassView::tr("No disassembler") : SassView::tr("It could not be disassembled"),
                         QString(failure.what()).left(600));
    placeholder.setIcon(statusIcon(isAbsent ? Tone::Info : Tone::Warning));
}

SassView::SassView(const QString& name, Environment environment)
    : m_environment(std::move(environment)), m_text(new TextView(name, CodeView::Syntax::Assembly)),
      m_placeholder(new Placeholder(m_text, "chip")) {
    makeColumn(this)->addWidget(m_placeholder);
    display(nullptr);
}

void SassView::display(std::shared_ptr<const BinaryImage> image) {
    m_request.cancel();
    m_text->display({});
    m_pending = image && !image->cubin.empty() ? std::move(image) : nullptr;
    if (!m_pending)
        return m_placeholder->showNote(tr("No machine code"), tr("Only a build for an sm_ target has SASS."));
    m_placeholder->showNote(tr("Disassembling…"), {});
    if (isVisible())
        disassemblePending();
}

void SassView::showEvent(QShowEvent* /*event*/) {
    disassemblePending();
}

void SassView::disassemblePending() {
    if (!m_pending)
        return;
    const std::stop_token request = m_request.renew();
    m_queue.post(
        request,
        [this, image = std::exchange(m_pending, nullptr), request] {
            return disassemble(m_environment, *image, request);
        },
        [this](std::string listing) {
            m_text->displayFromTop(std::move(listing));
            m_placeholder->showContent();
        },
        [this](const Error& failure) { explainMissingSass(*m_placeholder, failure); });
}

} // namespace kp::ui
