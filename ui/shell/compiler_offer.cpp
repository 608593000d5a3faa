#include "ui/shell/compiler_offer.h"

#include "core/toolkit/toolkit.h"
#include "ui/kit/qt_text.h"

namespace kp::ui {

CompilerOffer::CompilerOffer() : Banner(tr("Compiler")) {
    offer(Tone::Warning, tr("There is no CUDA compiler here, but Kernelpad can fetch one."));
}

void CompilerOffer::offer(Tone tone, const QString& preface) {
    present(tone, preface + ' ' + toQt(describeFetch()), {{tr("Fetch the compiler"), [this] { fetch(); }}});
}

void CompilerOffer::fetch() {
    const std::stop_token stop = m_request.renew();
    present(Tone::Info, tr("Fetching the compiler…"), {{tr("Cancel"), [this] { m_request.cancel(); }}});
    m_queue.post(
        stop, [stop] { fetchToolkit(stop); },
        [this] {
            present(Tone::Good, tr("The compiler is there. Restart Kernelpad to use it."),
                    {{tr("Restart"), [this] { Q_EMIT restartWanted(); }}});
        },
        [this](const Error& failure) { offer(Tone::Danger, QString(failure.what()).section('\n', -2)); });
}

} // namespace kp::ui
