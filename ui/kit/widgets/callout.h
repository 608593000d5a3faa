#pragma once

#include "ui/kit/theme/theme.h"

#include <QWidget>

namespace kp::ui {

/// A tinted band across a form, for what must be settled before the rest of it is of use.
class Callout : public QWidget {
public:
    /// Without a tone it is plain, and only a hairline parts it from what follows.
    void setTone(std::optional<Tone> tone);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<Tone> m_tone;
};

} // namespace kp::ui
