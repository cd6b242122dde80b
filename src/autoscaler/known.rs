//! A setting of the autoscaler, with how nodecast came by it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Known<T> {
    Given(T),
    Default(T),
    /// It is set to something that cannot be read, so the model goes by the default.
    Unknown {
        assumed: T,
    },
}

impl<T> Known<T> {
    /// The value that the model goes by.
    pub fn get(&self) -> &T {
        let (Self::Given(value) | Self::Default(value) | Self::Unknown { assumed: value }) = self;
        value
    }

    /// None unless the Deployment sets it, readably.
    pub fn given(&self) -> Option<&T> {
        match self {
            Self::Given(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown { .. })
    }
}

impl<T: Copy> Known<T> {
    /// The value that the model goes by.
    pub fn value(&self) -> T {
        *self.get()
    }
}
