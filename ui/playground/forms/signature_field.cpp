#include "ui/playground/forms/signature_field.h"

#include "core/setup/signature.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/playground/forms/line_list_edit.h"

#include <QBoxLayout>
#include <QScopedValueRollback>
#include <QToolButton>

namespace kp::ui {
namespace {

QString explainGuess(const Build& build, const Kernel& kernel) {
    if (kernel.symbol.starts_with("_Z"))
        return SignatureField::tr(
            "The types are read from the mangled name. Name the parameters for better guesses below.");
    return (build.ptx.empty() ? SignatureField::tr("A CUBIN records only the parameters' sizes.")
                              : SignatureField::tr("Guessed from how the PTX uses the parameters.")) +
           SignatureField::tr(" Correct the types and names, as in int n, const float* x.");
}

} // namespace

SignatureField::SignatureField()
    : m_text(new LineListEdit(tr("Signature"), {})),
      m_guessMark(new Label(tr("A guess"), TextRole::Caption, Tone::Warning)), m_reset(new QToolButton),
      m_note(new Label({}, TextRole::Caption, Tone::Faint)) {
    constexpr int headingHeight = 26;
    m_text->setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    m_guessMark->setFixedHeight(headingHeight);
    m_guessMark->setAlignment(Qt::AlignRight | Qt::AlignBottom);
    m_guessMark->setContentsMargins(0, 0, 0, 2);
    m_reset->setText(tr("Back to the guess"));
    m_reset->setFont(fontFor(TextRole::Caption));
    m_reset->setFixedHeight(headingHeight);
    setFocusProxy(m_text);

    QBoxLayout* heading = makeRow(nullptr, space::small);
    heading->addWidget(makeSectionTitle(tr("Signature")), 1);
    heading->addWidget(m_guessMark);
    heading->addWidget(m_reset);
    QBoxLayout* column = makeColumn(this, space::tiny);
    column->addLayout(heading);
    column->addWidget(m_text);
    column->addWidget(m_note->wrapped());

    connect(m_text, &LineListEdit::edited, this, [this] {
        const QScopedValueRollback guard(m_isEditing, true);
        const QString text = m_text->toPlainText().simplified();
        Q_EMIT edited(text == m_guess ? QString() : text);
    });
    connect(m_reset, &QToolButton::clicked, this, [this] { Q_EMIT edited({}); });
}

void SignatureField::display(const Build& build, const Kernel& kernel, const QString& typed, const QString& problem) {
    m_guess = toQt(guessedSignature(kernel));
    m_text->setPlaceholderText(m_guess);
    const QString shown = typed.isEmpty() ? m_guess : typed;
    if (!m_isEditing && m_text->toPlainText().simplified() != shown)
        m_text->setItems({shown.toStdString()});
    m_guessMark->setVisible(typed.isEmpty());
    m_reset->setVisible(!typed.isEmpty());
    if (!problem.isEmpty())
        m_note->setText(problem);
    else
        m_note->setText(typed.isEmpty() ? explainGuess(build, kernel)
                                        : tr("The count and the sizes match the binary's."));
    m_note->setTone(problem.isEmpty() ? Tone::Faint : Tone::Danger);
    m_text->setAccessibleDescription(m_note->text());
}

} // namespace kp::ui
