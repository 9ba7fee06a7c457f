//! Reads a picture's geometry back from its SVG.

pub type Point = (i32, i32);

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Bounds {
    pub fn around(points: &[Point]) -> Bounds {
        let (xs, ys) = (points.iter().map(|point| point.0), points.iter().map(|point| point.1));
        let (left, top) = (xs.clone().min().unwrap(), ys.clone().min().unwrap());
        Bounds { left, top, right: xs.max().unwrap(), bottom: ys.max().unwrap() }
    }

    pub fn contains(&self, (x, y): Point) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    /// Touching is not enough.
    pub fn cuts(&self, other: &Bounds) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }
}

#[derive(Debug)]
pub struct Arrow {
    /// The ends and the corners.
    pub points: Vec<Point>,
}

impl Arrow {
    pub fn segments(&self) -> impl Iterator<Item = Bounds> {
        self.points.windows(2).map(Bounds::around)
    }
}

pub struct Text {
    pub start: Point,
    pub width: i32,
    pub text: String,
}

#[derive(Default)]
pub struct Picture {
    pub size: Point,
    pub boxes: Vec<Bounds>,
    pub arrows: Vec<Arrow>,
    pub texts: Vec<Text>,
}

impl Picture {
    pub fn read(svg: &str) -> Picture {
        let mut picture = Picture::default();
        for element in svg.lines() {
            let number = |name: &str| attribute(element, name).parse::<i32>().unwrap();
            if element.starts_with("<svg") {
                picture.size = (number("width"), number("height"));
            } else if let Some(rest) = element.strip_suffix("</text>") {
                let text = rest.split_once('>').unwrap().1.into();
                picture.texts.push(Text { start: (number("x"), number("y")), width: number("textLength"), text });
            } else if element.starts_with("<path") {
                let points = corners(attribute(element, "d"));
                match attribute(element, "class") {
                    "box" => picture.boxes.push(Bounds::around(&points)),
                    "line" => picture.arrows.push(Arrow { points }),
                    _ => *picture.arrows.last_mut().unwrap().points.last_mut().unwrap() = points[0],
                }
            }
        }
        picture
    }

    /// The one box that `point` is in or on.
    pub fn box_at(&self, point: Point) -> usize {
        let found: Vec<usize> = (0..self.boxes.len()).filter(|&id| self.boxes[id].contains(point)).collect();
        assert_eq!(found.len(), 1, "boxes at {point:?}");
        found[0]
    }

    /// The boxes that an arrow leaves and enters.
    pub fn ends(&self, arrow: &Arrow) -> (usize, usize) {
        (self.box_at(arrow.points[0]), self.box_at(*arrow.points.last().unwrap()))
    }

    pub fn text(&self, shown: &str) -> &Text {
        self.texts.iter().find(|text| text.text == shown).unwrap_or_else(|| panic!("`{shown}` is not shown"))
    }

    pub fn box_of(&self, shown: &str) -> usize {
        self.box_at(self.text(shown).start)
    }
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    element.split_once(&format!(" {name}=\"")).unwrap().1.split_once('"').unwrap().0
}

/// A rounded corner is a line to the start of a curve whose control point is the corner itself.
fn corners(path: &str) -> Vec<Point> {
    let mut points = Vec::new();
    for (offset, command) in path.match_indices(['M', 'L', 'Q']) {
        let mut numbers = path[offset + 1..].split([' ', 'L', 'Q', 'Z']).map(|number| number.parse().unwrap());
        if command == "Q" {
            points.pop();
        }
        points.push((numbers.next().unwrap(), numbers.next().unwrap()));
    }
    points
}
