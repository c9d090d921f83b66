#!/bin/sh
ROOT=`findmnt -no SOURCE /`
count=0

for disk in $(lsblk -dno NAME | grep -v '^loop'); do
  if [ "/dev/$disk" != "${ROOT%p1}" ] && ! blkid "/dev/$disk"; then
    mkfs.ext4 -q "/dev/$disk"
    count=$((count + 1))
    mkdir -p "/data/$count"
    printf '/dev/%s /data/%d ext4 defaults 0 2\n' "$disk" "$count" >> /etc/fstab
  fi
done

while read -r device place rest; do
  case $place in
    /data/*)
      (cd "$place" && touch .ready) &
      ;;
  esac
done < /etc/fstab
wait

if [ "$count" -gt 0 ]; then
  cat > /etc/motd <<'END'
This machine's disks (if any) are under /data.
END
fi
df -h | awk 'NR > 1 { print $1, $5 }' | sed -e "s|/dev/||" > /run/disks
find /data -name '*.tmp' -exec rm {} \;
