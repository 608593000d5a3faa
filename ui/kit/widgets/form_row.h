#pragma once

#include "ui/kit/theme/theme.h"
#include <QWidget>

namespace kp::ui {

class Label;

/// A control with its name at the left, an optional note under the name, and room beneath for what is wrong with it.
class FormRow : public QWidget {
public:
    FormRow(const QString& name, QWidget* control);

    /// Sets the name as code, with its type under it.
    void setType(const QString& type);
    /// A word at the end of the name's line, for where the value comes from.
    void setTag(const QString& tag, Tone tone);
    void setProblem(const QString& problem);

private:
    Label* m_name;
    Label* m_tag;
    Label* m_type;
    Label* m_problem;
};

/// The heading of a group of rows.
Label* makeSectionTitle(const QString& title);

} // namespace kp::ui
