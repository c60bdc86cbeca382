//! Which part of a scene is on screen: `screen = scene * scale + (x, y)`.

use fieldline_picture::{Rect, Scene, Window};

const MARGIN: f64 = 24.0;
/// Keeps a fitted scene clear of the legend and the zoom buttons.
const FOOT: f64 = 32.0;
const LARGEST_FIT: f64 = 1.1;
const SCALES: (f64, f64) = (0.002, 3.0);
/// Below this, a row's text is under 4 px high.
const LEGIBLE: f64 = 0.33;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
}

impl Camera {
    pub fn fit(scene: &Scene, (width, height): (f64, f64)) -> Self {
        let own = (f64::from(scene.width.max(1)), f64::from(scene.height.max(1)));
        let scale = ((width - 2.0 * MARGIN) / own.0).min((height - FOOT - 2.0 * MARGIN) / own.1);
        let scale = scale.clamp(SCALES.0, LARGEST_FIT);
        let (x, y) = ((width - own.0 * scale) / 2.0, (height - FOOT - own.1 * scale) / 2.0);
        Self { x: x.round(), y: y.round(), scale }
    }

    pub fn panned(self, x: f64, y: f64) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    /// Zooms so that what is at the screen's point `(x, y)` stays there.
    pub fn zoomed(self, factor: f64, (x, y): (f64, f64)) -> Self {
        let scale = (self.scale * factor).clamp(SCALES.0, SCALES.1);
        let factor = scale / self.scale;
        Self { x: x - (x - self.x) * factor, y: y - (y - self.y) * factor, scale }
    }

    /// Shows `after` where `before` was.
    pub fn following(self, before: Rect, after: Rect) -> Self {
        let (x, y) = (f64::from(before.x - after.x), f64::from(before.y - after.y));
        self.panned(x * self.scale, y * self.scale)
    }

    /// Brings `bounds` to the middle at a size to read, unless it can be read where it is.
    pub fn revealing(self, bounds: Rect, size: (f64, f64)) -> Self {
        let (x, y) = (bounds.x + bounds.width / 2, bounds.y + bounds.height / 2);
        let legible = self.scale >= LEGIBLE;
        if legible && self.sight(size).touches(Rect { y, height: 0, ..bounds }) {
            return self;
        }
        let scale = if legible { self.scale } else { 0.8 };
        Self {
            x: size.0 / 2.0 - f64::from(x) * scale,
            y: size.1 / 2.0 - f64::from(y) * scale,
            scale,
        }
    }

    /// The part of the scene that is on screen.
    pub fn sight(self, (width, height): (f64, f64)) -> Rect {
        let [x, y, width, height] =
            [-self.x, -self.y, width, height].map(|it| (it / self.scale) as i32);
        Rect { x, y, width, height }
    }

    /// The part to draw. It reaches past the screen, so `last` serves until the camera has moved far.
    pub fn window(self, size: (f64, f64), last: Option<Window>) -> Window {
        let (sight, legible) = (self.sight(size), self.scale >= LEGIBLE);
        let serves = |last: &Window| {
            last.legible == legible
                && last.bounds.contains(sight)
                && last.bounds.width / 4 < sight.width
        };
        last.filter(serves).unwrap_or_else(|| {
            let (x, y) = (sight.x - sight.width / 4, sight.y - sight.height / 4);
            let (width, height) = (sight.width / 2 * 3, sight.height / 2 * 3);
            Window { bounds: Rect { x, y, width, height }, legible }
        })
    }

    /// From afar, about how many of the scene's pixels make one on screen. It changes in steps,
    /// since each change restyles the whole picture.
    pub fn far_pixel(self) -> Option<u32> {
        (self.scale < LEGIBLE).then(|| ((0.7 / self.scale) as u32).next_power_of_two())
    }

    pub fn transform(self) -> String {
        format!("translate({}px, {}px) scale({})", self.x, self.y, self.scale)
    }
}
