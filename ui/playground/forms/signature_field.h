#pragma once

#include "core/compile/build.h"

#include <QWidget>

class QToolButton;

namespace kp::ui {

class Label;
class LineListEdit;

/// Where the user gives the parameters' types, which a binary does not record. It starts with a guess to edit.
class SignatureField : public QWidget {
    Q_OBJECT

public:
    SignatureField();

    /// `kernel` is the build's own, with its guessed types. `typed` is blank while the guess stands.
    void display(const Build& build, const Kernel& kernel, const QString& typed, const QString& problem);

Q_SIGNALS:
    /// Blank hands the types back to the guess.
    void edited(const QString& signature);

private:
    QString m_guess;
    bool m_isEditing = false;
    LineListEdit* m_text;
    Label* m_guessMark;
    QToolButton* m_reset;
    Label* m_note;
};

} // namespace kp::ui
